"""What only the doubles can show: resolved discussions, and what GitLab keeps from the public."""

import pytest

from regreen_events.threads import Thread, ThreadKind
from regreen_providers.errors import NotFound
from regreen_providers.incoming import Touched


@pytest.mark.parametrize("forge", ["github", "gitlab"], indirect=True)
def test_a_discussion_is_resolved_as_a_whole(forge, regreen, path):
    forge.push(path, "topic", {"a": "1\n2\n"})
    thread = Thread(path, ThreadKind.PULL_REQUEST, forge.open_pull_request(path, "topic"))
    forge.review(path, thread.number, lines=[("a", 1, "One"), ("a", 2, "Two")])
    regreen.writer.reply(path, thread.number, regreen.host.conversation(thread)[0], "Done")

    forge.resolve(path, thread.number, forge.line_remarks(path, thread.number)[0].id)

    assert [each.body for each in regreen.host.conversation(thread) if each.resolved] == ["One", "Done"]


@pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
def test_confidential_issues_and_internal_notes_are_not_read(forge, regreen, path):
    public = forge.open_issue(path, "Public")
    with forge.hold_webhooks() as held, forge.acting(path) as project:
        secret = forge.add_issue(project, title="A hole", confidential=True)
        forge.add_comment(project, secret, "Details")
        forge.add_comment(project, project.issues[0], "Between us", internal=True)

    assert regreen.notices(held, Touched) == []
    assert [issue.number for issue in regreen.host.issues(path)] == [public]
    assert regreen.host.conversation(Thread(path, ThreadKind.ISSUE, public)) == []
    with pytest.raises(NotFound, match="confidential"):
        regreen.host.issue(path, secret.number)
