"""Read a log once, in bounded memory, and keep what the steps that may have failed showed."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from regreen_logs.blocks import whole_lines
from regreen_logs.cues import CueScanner
from regreen_logs.diagnosis import UnreadableLog
from regreen_logs.lines import WIDEST, Lines, body_of
from regreen_logs.outline import MARKER_CUES, Outcome, Outline, Step
from regreen_logs.private_keys import unfinished_key
from regreen_logs.redaction import redact_bytes
from regreen_logs.rulebook import Rulebook
from regreen_logs.survey import CONTEXT, HEAD, TAIL, Survey
from regreen_logs.team_rules import TeamRule
from regreen_logs.terminal import visible_lines

_MOST_FAILED, _MOST_OTHERS, _MOST_EARLIER = 12, 8, 3
_SAMPLE = 1 << 14
_NOT_TEXT = re.compile(rb"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_SIGNATURES = {
    b"\x1f\x8b": "it is compressed with gzip; unpack it first",
    b"PK\x03\x04": "it is a zip archive; unpack it first",
}


@dataclass(frozen=True, slots=True)
class Reading:
    surveys: list[Survey]
    """Of the steps that failed or may have, in order."""
    earlier: list[tuple[Step, Lines]]
    """The last steps that passed before the first failure, each with its last lines."""
    cut_at: int | None
    job: str
    """Its name, if the log gives it."""
    is_gitlab: bool
    has_only_returns: bool
    """It is one line, with carriage returns inside."""
    rulebook: Rulebook


class LogReader:
    """Costly to build, and then good for any number of logs and threads."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self._scanner = CueScanner(rulebook.cues, MARKER_CUES)
        self._with_team_rules = lru_cache(maxsize=8)(rulebook.with_team_rules)

    def read(self, chunks: Iterable[bytes], team_rules: Sequence[TeamRule] = ()) -> Reading:
        rulebook = self._with_team_rules(tuple(team_rules)) if team_rules else self._rulebook
        progress = _Progress(rulebook)
        for block in _without_private_keys(text_blocks(chunks)):
            progress.advance()
            first = progress.lines.last + 1
            sightings = self._scanner.scan(block, first)
            cues = sorted({*sightings.cues, *_team_cues(rulebook, block, first)}) if team_rules else sightings.cues
            progress.add(block, cues, sightings.markers)
        return progress.finish()


def _team_cues(rulebook: Rulebook, block: bytes, first: int) -> Iterator[int]:
    """A team's patterns come with no cue, so each line has to be tried."""
    texts = [text[:WIDEST] for text in visible_lines(block)]
    bodies = list(map(body_of, texts))
    matching = {form for form in {*texts, *bodies} if rulebook.team_rule_for(form)}
    for number, forms in enumerate(zip(texts, bodies, strict=True), first) if matching else ():
        if not matching.isdisjoint(forms):
            yield number


def text_blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Like `whole_lines`, but refuses what is no log."""
    is_blank = True
    for block in whole_lines(chunks):
        if is_blank:
            _refuse_binary(block[:_SAMPLE])
            is_blank = not any(visible_lines(block[:200])) and not any(visible_lines(block))
        yield block
    if is_blank:
        raise UnreadableLog("the log is empty")


def _refuse_binary(sample: bytes) -> None:
    for signature, advice in _SIGNATURES.items():
        if sample.startswith(signature) and b"\0" in sample:
            raise UnreadableLog(f"the log is binary: {advice}")
    if len(_NOT_TEXT.findall(sample)) > max(len(sample) // 20, min(8, len(sample) // 2)):
        raise UnreadableLog("the log is binary, not text")


def _without_private_keys(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Other secrets are redacted in the few lines that are shown, but a line of a key does not give itself away."""
    held = b""
    for block in blocks:
        if held or b"PRIVATE KEY" in block:
            block = held + "\n".join(visible_lines(block)).encode()
            ready = unfinished_key(block)
            block, held = redact_bytes(block[:ready]), block[ready:]
        if block:
            yield block
    if held:
        yield redact_bytes(held)


class _Progress:
    """A window that slides over the log. Lines are judged once enough of those after them have been read."""

    def __init__(self, rulebook: Rulebook) -> None:
        self.lines = Lines(rulebook)
        self._rulebook = rulebook
        self._outline = Outline()
        self._cues: list[int] = []
        self._markers: deque[int] = deque()
        self._examined = 0
        self._size = 0
        self._surveys: dict[Step, Survey] = {}
        self._earlier: deque[tuple[Step, Lines]] = deque(maxlen=_MOST_EARLIER)

    def add(self, block: bytes, cues: list[int], markers: list[int]) -> None:
        raw = block.split(b"\n")
        if not raw[-1]:
            raw.pop()
        self.lines.extend(raw)
        self._cues += cues
        self._markers += markers
        self._size += len(block)

    def advance(self) -> None:
        """Make room, if the window is full."""
        if self._size < 4 << 20 and len(self.lines.raw) < 200_000:
            return
        self._follow_markers(self.lines.last - CONTEXT)
        # The last lines wait, since the step may be about to end and then they are all read.
        self._examine(self.lines.last - CONTEXT - TAIL)
        for survey in self._surveys.values():
            survey.let_go_of(self.lines)
        self.lines.forget_before(self._examined - CONTEXT)
        waiting = [number for number in self.lines.whole if number > self._examined]
        self.lines.whole = {number: self.lines.whole[number] for number in waiting[-8:]}
        self._size = 0

    def finish(self) -> Reading:
        self._follow_markers(self.lines.last)
        self._outline.steps[-1].last = self.lines.last
        self._examine(self.lines.last)
        return Reading(
            list(self._surveys.values()),
            list(self._earlier),
            self._outline.cut_at,
            self._outline.job,
            self._outline.is_gitlab,
            self.lines.last == 1 and b"\r" in self.lines.whole.get(1, self.lines.raw[0]).rstrip(),
            self._rulebook,
        )

    def _follow_markers(self, last: int) -> None:
        lines = self.lines
        while self._markers and self._markers[0] <= last:
            number = self._markers.popleft()
            self._outline.see(number, lines.text(number)[:WIDEST], lines.raw, number + 1 - lines.first)

    def _examine(self, last: int) -> None:
        for step in self._outline.steps:
            if step.outcome is Outcome.PASSED:
                self._pass(step)
            elif step.outcome is not Outcome.CLEANUP and self._has_room_for(step):
                self._survey(step, last)
        del self._outline.steps[:-1]
        self._examined = max(self._examined, last)
        del self._cues[: bisect_right(self._cues, last)]

    def _pass(self, step: Step) -> None:
        self._surveys.pop(step, None)
        has_failed = any(other.outcome is Outcome.FAILED for other in self._surveys)
        if step.last and step.last >= step.output and not has_failed:
            self._earlier.append((step, self.lines.excerpt(max(step.output, step.last - TAIL), step.last)))

    def _has_room_for(self, step: Step) -> bool:
        """Of very many steps, the first that failed and the most telling of the others are kept."""
        if step in self._surveys:
            return True
        failed = sum(other.outcome is Outcome.FAILED for other in self._surveys)
        if len(self._surveys) - failed >= _MOST_OTHERS:
            others = [other for other in self._surveys if other.outcome is not Outcome.FAILED]
            del self._surveys[min(others, key=lambda other: self._surveys[other].strength)]
        return failed < _MOST_FAILED

    def _survey(self, step: Step, last: int) -> None:
        first = max(step.output, self._examined + 1)
        last = last if step.last is None else step.last
        if last < step.output:
            return
        cued = set(self._cues[bisect_left(self._cues, first) : bisect_right(self._cues, last)])
        others = set(range(first, min(step.output + HEAD, last + 1)))
        survey = self._surveys[step] = self._surveys.get(step) or Survey(step, self._rulebook)
        if step.last is not None:
            others.update(range(max(first, last - TAIL + 1), last + 1))
            survey.tail = self.lines
        # Some findings, such as bare file names, have no cue. Once one shows, every line may hold another.
        if survey.has_findings_in(self.lines, sorted(others - cued)):
            survey.examine(self.lines, range(first, last + 1))
        else:
            survey.examine(self.lines, sorted(cued | others))
