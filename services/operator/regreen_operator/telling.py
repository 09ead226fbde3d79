"""Keep one issue on a topic, found again by a mark and its author."""

from sqlalchemy import select

from regreen_config.policy import Mode
from regreen_events.plans import RaiseIssue
from regreen_events.threads import Issue, Thread, ThreadKind
from regreen_operator.authorship import Post, signed
from regreen_operator.comments import keep_comment, mark
from regreen_operator.outgoing import safe_markdown, safe_text
from regreen_operator.work import Work
from regreen_store.tables import OnceRow

EDITED = "The description has been edited, so Regreen leaves it alone and keeps this comment up to date."


def raise_issue(step: RaiseIssue, work: Work) -> None:
    """An issue that a person has closed is kept up to date, and never opened again."""
    writer, path = work.forge_writer, work.repo.path
    title, text = safe_text(step.title, work.redact), safe_markdown(step.body, work.redact)
    body = f"{mark(step.topic)}\n{text}"
    issue = _issue_on(step.topic, work)
    if issue is None:
        if not step.resolved:
            with work.writing("open an issue", Mode.OBSERVE, title=title):
                issue = writer.open_issue(path, title, signed(title, body))
            work.issue_url = issue.url
            with work.turn.transaction() as transaction:
                transaction.first_time(f"{_key(step.topic, work)}{issue.number}")
        return
    work.issue_url = issue.url
    post, thread = Post(issue.body), Thread(path, ThreadKind.ISSUE, issue.number)
    if post.is_edited:
        keep_comment(thread, f"{EDITED}\n\n{text}", work)
    elif (updated := post.updated(title, body)).strip() != issue.body.strip():
        with work.writing("edit an issue", Mode.OBSERVE, number=issue.number):
            writer.edit_issue(path, issue.number, title if post.has_our_title(issue.title) else issue.title, updated)
    if step.resolved and issue.open:
        with work.writing("close an issue", Mode.OBSERVE, number=issue.number):
            writer.close(thread)


def _key(topic: str, work: Work) -> str:
    return f"issue:{work.repo.key}:{topic}:"


def _issue_on(topic: str, work: Work) -> Issue | None:
    """By its number too, since whoever edits it may write above the mark or delete it."""
    key = _key(topic, work)
    with work.turn.store.reading() as session:
        opened = set(session.scalars(select(OnceRow.key).where(OnceRow.key.startswith(key, autoescape=True))))
    issues = work.forge_writer.own_issues(work.repo.path)
    return next((one for one in issues if f"{key}{one.number}" in opened or one.body.startswith(mark(topic))), None)
