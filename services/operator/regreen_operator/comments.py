"""Our one comment on a thread, found again by a mark and its author. Each flow keeps a section of it."""

import re

from regreen_config.policy import Mode
from regreen_events.forge import PullState
from regreen_events.plans import Comment, Reply
from regreen_events.threads import Thread, ThreadKind
from regreen_operator.outgoing import MAX_CHARACTERS, safe_markdown, shortened
from regreen_operator.stops import Superseded
from regreen_operator.work import Work

STATUS = "status"
_NOTHING = "There is nothing more to say here."
_SECTION = re.compile(r"^<!-- regreen:section ([a-z]+) -->\n(?:\n---\n\n)?", re.MULTILINE)


def mark(topic: str) -> str:
    # It comes first, where no quoted log line can stand.
    return f"<!-- regreen:{topic} -->"


def with_section(comment: str, name: str, safe_body: str) -> str:
    status, *rest = _SECTION.split(comment.replace("\r\n", "\n").removeprefix(mark(STATUS)))
    sections = {STATUS: status.replace(_NOTHING, ""), **dict(zip(rest[::2], rest[1::2], strict=True))}
    sections[name] = safe_body.replace("<!-- regreen:", "<!-- \N{ZERO WIDTH SPACE}regreen:")
    sections = {name: text.strip() for name, text in sections.items() if text.strip()}
    if sum(map(len, sections.values())) > MAX_CHARACTERS:
        sections = {name: shortened(text, MAX_CHARACTERS // len(sections)) for name, text in sections.items()}
    parts: list[str] = []
    for name, text in sections.items():
        rule = "\n---\n\n" if parts else ""
        parts.append(text if name == STATUS else f"{mark(f'section {name}')}\n{rule}{text}")
    return f"{mark(STATUS)}\n" + ("\n\n".join(parts) or _NOTHING)


def comment(step: Comment, work: Work) -> None:
    thread = Thread(work.repo.path, step.on, step.number)
    keep_comment(thread, safe_markdown(step.body, work.redact), work, step.section, step.head)


def keep_comment(thread: Thread, safe_body: str, work: Work, section: str = STATUS, head: str | None = None) -> None:
    writer = work.forge_writer
    earlier = next((found for found in writer.own_comments(thread) if found.body.startswith(mark(STATUS))), None)
    body = with_section(earlier.body if earlier else "", section, safe_body)
    if head:
        pull = work.host.pull_request(thread.path, thread.number)
        if pull.commit != head or pull.state is not PullState.OPEN:
            raise Superseded(f"commit {head[:12]} is no longer the head of an open pull request")
    if earlier.body.strip() == body if earlier else not safe_body.strip():
        return
    with work.writing("comment", Mode.OBSERVE, number=thread.number):
        if earlier:
            writer.edit_comment(thread, earlier.id, body)
        else:
            writer.add_comment(thread, body)


def reply(step: Reply, work: Work) -> None:
    signature = mark(f"reply {re.sub(r'[^A-Za-z0-9]+', ' ', step.to.id)}")
    if step.number not in work.said:
        remarks = work.forges.talk(work.repo).conversation(Thread(work.repo.path, ThreadKind.PULL_REQUEST, step.number))
        work.said[step.number] = [remark.body for remark in remarks if remark.author == work.forge_writer.account()]
    if not any(body.startswith(signature) for body in work.said[step.number]):
        with work.writing("reply", Mode.OBSERVE, number=step.number, to=step.to.id):
            body = f"{signature}\n{safe_markdown(step.body, work.redact)}"
            work.forge_writer.reply(work.repo.path, step.number, step.to, body)
        work.said[step.number].append(body)
