"""Store the deliveries that came during one commit together in the next."""

import asyncio
import logging
import time
from http import HTTPStatus

from sqlalchemy.exc import DataError

from regreen_collector.intake import Intake, Receipt, Slip
from regreen_collector.rush import Rush

log = logging.getLogger(__name__)

RUSH_COMMIT_SECONDS = 0.008
"""Without this pace, a quick disk would make many small commits, each as dear as a large one."""
NOT_STORED = Receipt(HTTPStatus.SERVICE_UNAVAILABLE, "the delivery could not be stored")


class Batches:
    def __init__(self, intake: Intake, rush: Rush) -> None:
        self._intake = intake
        self._rush = rush
        self._waiting: list[tuple[Slip, asyncio.Future[Receipt]]] = []
        self._writer: asyncio.Task[None] | None = None

    async def keep(self, slip: Slip) -> Receipt:
        receipt: asyncio.Future[Receipt] = asyncio.get_running_loop().create_future()
        self._rush.note_delivery()
        self._waiting.append((slip, receipt))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return await asyncio.shield(receipt)

    async def _write(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            next_commit = time.monotonic() + (RUSH_COMMIT_SECONDS if self._rush.is_on else 0)
            receipts = await asyncio.to_thread(self._commit, [slip for slip, _ in batch])
            for (_, future), receipt in zip(batch, receipts, strict=True):
                future.set_result(receipt)
            await asyncio.sleep(next_commit - time.monotonic())

    def _commit(self, slips: list[Slip]) -> list[Receipt]:
        try:
            return self._intake.keep(slips, wake=not self._rush.is_on)
        except Exception as error:
            # One delivery that the database will not take must not cost the others theirs.
            if isinstance(error, DataError | ValueError) and len(slips) > 1:
                return [receipt for slip in slips for receipt in self._commit([slip])]
            log.exception("could not store a delivery")
            return [NOT_STORED] * len(slips)
