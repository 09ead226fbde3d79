"""Have a model read a diff part by part. What it has read before, for an earlier commit, is not paid for again."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from regreen_config.models import Model
from regreen_diagnoser.reviewing import prompts
from regreen_diagnoser.reviewing.diffs import Gaps
from regreen_diagnoser.reviewing.parts import Piece, parts_of
from regreen_events.flows.review import Finding, Readings
from regreen_llm.calls import Failed, Payer, Problem
from regreen_llm.client import ModelClient

_OF_ONE_PART = (Problem.INVALID, Problem.TOO_LARGE)


@dataclass
class Reading:
    client: ModelClient
    model: Model
    payer: Payer
    brief: prompts.Brief
    readings: Readings = field(default_factory=dict)
    dropped: int = 0

    @property
    def findings(self) -> list[Finding]:
        return [finding for findings in self.readings.values() for finding in findings]

    def read(
        self, pieces: Sequence[Piece], known: Readings, background: str, gaps: Gaps, is_wanted: Callable[[], bool]
    ) -> None:
        self.readings = {key: known[key] for key in map(self._digest, pieces) if key in known}
        failure: Failed | None = None
        for part in parts_of([piece for piece in pieces if self._digest(piece) not in known]):
            if failure is None or failure.problem in _OF_ONE_PART:
                if not is_wanted():
                    return
                failure = self._ask(part, background)
            for piece in part if failure else []:
                gaps.add(piece.file.path, f"not read in full by a model: {failure and failure.reason}")

    def _ask(self, part: Sequence[Piece], background: str) -> Failed | None:
        messages = self.brief.messages(part, background)
        answer = self.client.ask(self.model, messages, prompts.Notes, self.payer, prompt=prompts.NAME)
        if isinstance(answer, Failed):
            return answer
        noted = sorted(answer.reply.findings, key=lambda each: each.severity.rank)
        kept = [(piece, found) for each in noted for piece in part if (found := self.brief.kept(each, piece))]
        self.dropped += len(noted) - len(kept)
        for piece in part:
            self.readings[self._digest(piece)] = tuple(found for owner, found in kept if owner is piece)
        return None

    def _digest(self, piece: Piece) -> str:
        asked = (self.model.name, self.brief.instructions, self.brief.rules, piece.file.old_path, piece.text)
        return hashlib.sha256(ascii(asked).encode()).hexdigest()[:20]
