"""Ask models: redact, reserve the worst case, call, check the reply, settle and record."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Generic

from regreen_config.connections import Network
from regreen_config.models import Model, Models
from regreen_llm.budget import Budget, settle
from regreen_llm.calls import Answered, Failed, Message, Payer, Problem, Reply, Request, Spend
from regreen_llm.exchange import Breakdown, Completion, exchange
from regreen_llm.loading import use_network
from regreen_llm.prices import Tariff, most_tokens_read, tariff
from regreen_llm.replies import read_reply
from regreen_llm.telemetry import ANSWERED, chat_span, note_ending
from regreen_logs.redaction import redact
from regreen_store.store import Store

# Providers charge more for each token of a longer prompt, which the reservation would miss.
MAX_PROMPT_BYTES = 128_000
_REASON_CHARACTERS = 400


@dataclass(frozen=True)
class _Call(Generic[Reply]):
    """A request that is redacted and priced."""

    request: Request[Reply]
    tariff: Tariff
    most_read: int

    @property
    def worst(self) -> Spend:
        return self.tariff.of(self.most_read, self.request.model.max_output_tokens)

    @property
    def label(self) -> dict[str, str]:
        return {"model": self.request.model.name, "prompt": self.request.prompt}


class ModelClient:
    """Safe to share between threads. Its calls open their own transactions, so hold none while you wait."""

    def __init__(self, store: Store, settings: Models, network: Network) -> None:
        self._store = store
        self._settings = settings
        self._network = network

    def ask(
        self, model: Model, messages: Sequence[Message], schema: type[Reply], payer: Payer, *, prompt: str
    ) -> Answered[Reply] | Failed:
        return self.ask_together([Request(model, messages, schema, prompt)], payer)[0]

    def ask_together(
        self, requests: Sequence[Request[Reply]], payer: Payer, at_least: int = 1
    ) -> list[Answered[Reply] | Failed]:
        """Ask all at once those that the caps have room for, or none if that is fewer than `at_least`."""
        use_network(self._network)
        calls = [self._prepared(request) for request in requests]
        reservations = self._reserve(calls, payer, at_least)
        with ThreadPoolExecutor(len(calls) or 1) as pool:
            asked = [
                pool.submit(copy_context().run, self._persist, payer, call, reservation)
                for call, reservation in zip(calls, reservations, strict=True)
            ]
            return [one.result() for one in asked]

    def _clean(self, model: Model, text: str) -> str:
        key = [model.api_key.get_secret_value()] if model.api_key else []
        # PostgreSQL stores no NUL, and UTF-8 has no lone surrogate.
        return redact(text.replace("\0", "").encode(errors="replace").decode(), [*self._store.secrets, *key])

    def _prepared(self, request: Request[Reply]) -> _Call[Reply]:
        messages = [Message(each.role, self._clean(request.model, each.content)) for each in request.messages]
        request = replace(request, messages=messages)
        return _Call(request, tariff(request.model, self._settings.unknown_price), most_tokens_read(request))

    def _reserve(self, calls: Sequence[_Call[Reply]], payer: Payer, at_least: int) -> list[int | Failed]:
        with self._store.transaction(payer.actor) as transaction:
            budget = Budget(transaction, self._settings.caps, payer)
            reservations: list[int | Failed] = []
            for call, refusal in zip(calls, _refusals(calls, budget, at_least), strict=True):
                if refusal:
                    reservations.append(refusal)
                    facts = {"outcome": refusal.problem, "reason": refusal.reason}
                    transaction.record(payer.chain, "model not asked", **call.label, **facts)
                    continue
                reservations.append(number := budget.reserve(call.request.model.name, call.worst))
                messages = transaction.put_blob(json.dumps(list(map(asdict, call.request.messages))).encode())
                worst = {"most_tokens": call.worst.tokens, "most_dollars": call.worst.dollars}
                transaction.record(payer.chain, "model asked", call=number, **call.label, **worst, messages=messages)
        return reservations

    def _persist(self, payer: Payer, call: _Call[Reply], reservation: int | Failed) -> Answered[Reply] | Failed:
        """The only layer that repeats a call. Each repeat needs a reservation of its own."""
        if isinstance(reservation, Failed):
            return reservation
        result = self._try(payer, call, reservation)
        for repeat in range(self._settings.retries):
            if isinstance(result, Answered) or result.problem is not Problem.UNAVAILABLE:
                break
            time.sleep(self._settings.retry_seconds * 2**repeat)
            [reservation] = self._reserve([call], payer, 1)
            if isinstance(reservation, Failed):
                return replace(result, reason=f"{result.reason}; not tried again, since {reservation.reason}")
            again = self._try(payer, call, reservation)
            result = replace(again, spent=result.spent + again.spent)
        return result

    def _try(self, payer: Payer, call: _Call[Reply], number: int) -> Answered[Reply] | Failed:
        with chat_span(call.request.model, call.request.prompt):
            return self._exchange(payer, call, number)

    def _exchange(self, payer: Payer, call: _Call[Reply], number: int) -> Answered[Reply] | Failed:
        ending = exchange(call.request)
        clean = partial(self._clean, call.request.model)
        result: Answered[Reply] | Failed
        if isinstance(ending, Breakdown):
            result, reply, tokens = Failed(ending.problem, ending.detail), "", (0, 0) if ending.free else None
        else:
            (result, reply), tokens = read_reply(ending, call.request.schema, clean), ending.tokens
        if isinstance(result, Failed):
            result = replace(result, reason=" ".join(clean(result.reason).split())[:_REASON_CHARACTERS])
        spent = call.tariff.of(*tokens) if tokens else call.worst
        outcome = result.problem.value if isinstance(result, Failed) else ANSWERED
        note_ending(call.request.model, outcome, tokens, spent)
        with self._store.transaction(payer.actor) as transaction:
            settle(transaction, number, spent, outcome)
            transaction.record(
                payer.chain,
                "model call ended",
                call=number,
                **call.label,
                outcome=outcome,
                reason=result.reason if isinstance(result, Failed) else None,
                tokens=spent.tokens,
                tokens_read=tokens[0] if tokens else None,
                tokens_written=tokens[1] if tokens else None,
                dollars=spent.dollars,
                price=call.tariff.source,
                reply=transaction.put_blob(reply.encode()) if isinstance(ending, Completion) else None,
            )
        return replace(result, spent=spent)


def _refusals(calls: Sequence[_Call[Reply]], budget: Budget, at_least: int) -> list[Failed | None]:
    refusals: list[Failed | None] = []
    wanted = Spend()
    for call in calls:
        if call.most_read > MAX_PROMPT_BYTES:
            refusals.append(Failed(Problem.TOO_LARGE, f"the prompt is over the limit of {MAX_PROMPT_BYTES:,} bytes"))
        elif reason := budget.refusal(wanted + call.worst):
            refusals.append(Failed(Problem.CAPPED, reason))
        else:
            refusals.append(None)
            wanted += call.worst
    if refusals.count(None) < at_least:
        first = next(filter(None, refusals), None)
        return [refusal or first for refusal in refusals]
    return refusals
