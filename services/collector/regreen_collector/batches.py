"""Store the deliveries that came during one commit together in the next."""

import asyncio
import logging
from http import HTTPStatus

from sqlalchemy.exc import DataError

from regreen_collector.intake import Intake, Receipt, Slip

log = logging.getLogger(__name__)

NOT_STORED = Receipt(HTTPStatus.SERVICE_UNAVAILABLE, "the delivery could not be stored")


class Batches:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._waiting: list[tuple[Slip, asyncio.Future[Receipt]]] = []
        self._writer: asyncio.Task[None] | None = None

    async def keep(self, slip: Slip) -> Receipt:
        receipt: asyncio.Future[Receipt] = asyncio.get_running_loop().create_future()
        self._waiting.append((slip, receipt))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return await asyncio.shield(receipt)

    async def _write(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            receipts = await asyncio.to_thread(self._commit, [slip for slip, _ in batch])
            for (_, future), receipt in zip(batch, receipts, strict=True):
                future.set_result(receipt)

    def _commit(self, slips: list[Slip]) -> list[Receipt]:
        try:
            return self._intake.keep(slips)
        except Exception as error:
            # One delivery that the database will not take must not cost the others theirs.
            if isinstance(error, DataError | ValueError) and len(slips) > 1:
                return [receipt for slip in slips for receipt in self._commit([slip])]
            log.exception("could not store a delivery")
            return [NOT_STORED] * len(slips)
