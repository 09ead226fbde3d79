"""The bus of a mesh: a relay carries due events from the outbox to JetStream, and each service pulls its own."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit
from uuid import UUID

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError
from nats.js import JetStreamContext
from nats.js.api import AckPolicy, ConsumerConfig, RetentionPolicy, StreamConfig
from nats.js.errors import NotFoundError

from regreen_events.bus import TIMER_SECONDS, Deliver, News, Outbox, Outgoing, rest_after
from regreen_events.catalog import Service
from regreen_events.envelope import CONTENT_TYPE

log = logging.getLogger(__name__)

STREAM = "REGREEN"
ID_HEADER = "Regreen-Event-Id"
BATCH = 100
HEADER_BYTES = 256
ACK_WAIT_SECONDS = 30.0
FETCH_SECONDS = 1.0
LOST_SECONDS = 5.0
RETRY_SECONDS = 0.5
WATCH_SECONDS = 0.05
KEEP_SECONDS = 24 * 3600
REPEAT_COMPLAINT_SECONDS = 60


def subject(service: Service) -> str:
    return f"regreen.events.{service}"


def _message(event: Outgoing, max_payload: int) -> tuple[bytes, dict[str, str]]:
    """A consumer reads only the id's header, so a body that is broken or left out still gets its turn."""
    # The server counts the headers too, and closes the connection of a client that sends too much.
    if len(event.body) + HEADER_BYTES > max_payload:
        return b"", {ID_HEADER: event.id}
    return event.body, {ID_HEADER: event.id, "Content-Type": CONTENT_TYPE}


def credentials(server: str) -> dict[str, Any]:
    """nats-py would send them still percent-encoded, which is the only way to write `/` or `,` in them."""
    url = urlsplit(server)
    if url.password is not None:
        return {"user": unquote(url.username or ""), "password": unquote(url.password)}
    return {"token": unquote(url.username)} if url.username else {}


class _Link:
    """The connection. nats-py mends a broken one, and this replaces one that was closed for good."""

    def __init__(self, url: str) -> None:
        self._servers = [server.strip() for server in url.split(",")]
        self._complained: dict[str, float] = {}
        self.client = Client()

    async def keep_open(self) -> None:
        self.client = Client()
        await self.client.connect(
            self._servers,
            name="regreen",
            error_cb=partial(self.complain, "reach NATS"),
            max_reconnect_attempts=-1,
            reconnect_time_wait=RETRY_SECONDS,  # type: ignore[arg-type]
            ping_interval=10,
            **credentials(self._servers[0]),
        )
        while not self.client.is_closed:
            await asyncio.sleep(RETRY_SECONDS)
        raise self.client.last_error or ConnectionError("the server closed the connection")

    async def jetstream(self) -> JetStreamContext:
        while not self.client.is_connected:
            await asyncio.sleep(WATCH_SECONDS)
        return self.client.jetstream()

    async def with_stream(self) -> JetStreamContext:
        """A stream that is there is left as it is, so that an administrator can give it replicas."""
        jetstream = await self.jetstream()
        try:
            await jetstream.stream_info(STREAM)
        except NotFoundError:
            subjects = [subject(service) for service in Service]
            await jetstream.add_stream(
                StreamConfig(STREAM, subjects=subjects, retention=RetentionPolicy.WORK_QUEUE, max_age=KEEP_SECONDS)
            )
        return jetstream

    async def complain(self, task: str, error: BaseException) -> None:
        # No traceback: the cause of an error about the URL may quote its password.
        if time.monotonic() >= self._complained.get(task, float("-inf")) + REPEAT_COMPLAINT_SECONDS:
            self._complained[task] = time.monotonic()
            log.warning("could not %s: %s: %s", task, type(error).__name__, error)

    async def persist(self, task: str, job: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await job()
            except Exception as error:
                await self.complain(task, error)
                await asyncio.sleep(RETRY_SECONDS)


class _Relay:
    """Sends what this process has news of, and on a timer whatever else is due for its own services."""

    def __init__(self, link: _Link, outbox: Outbox, services: Collection[Service], news: News) -> None:
        self._link = link
        self._outbox = outbox
        self._services = services
        self._news = news
        self._unpublished: dict[str, Outgoing] = {}
        self.woken = asyncio.Event()

    async def run(self) -> None:
        await self._link.with_stream()
        timer = TIMER_SECONDS
        while True:
            jetstream = await self._link.jetstream()
            self.woken.clear()
            began = time.monotonic()
            if lines := self._news.take():
                await self._send(jetstream, {line.service for line in lines}, {line.repo for line in lines})
            if self._news.timer_rang(timer):
                looking = time.monotonic()
                await self._send(jetstream, self._services)
                # Beside a long backlog, an event that falls due can wait a little longer.
                timer = min(max(TIMER_SECONDS, 25 * (time.monotonic() - looking)), 4 * TIMER_SECONDS)
            await asyncio.sleep(rest_after(time.monotonic() - began))
            with suppress(TimeoutError):
                async with asyncio.timeout(TIMER_SECONDS):
                    await self.woken.wait()

    async def _send(
        self, jetstream: JetStreamContext, services: Collection[Service], repos: Collection[str] = ()
    ) -> None:
        while True:
            taken = await asyncio.to_thread(self._outbox.take_unsent, BATCH, services, repos)
            self._unpublished |= {event.id: event for event in taken}
            await asyncio.gather(*[self._publish(jetstream, event) for event in self._unpublished.values()])
            if self._unpublished:
                await self._link.with_stream()
            if len(taken) < BATCH:
                return

    async def _publish(self, jetstream: JetStreamContext, event: Outgoing) -> None:
        # With a Nats-Msg-Id, JetStream would drop a retry as a duplicate. A true duplicate finds nothing due in SQL.
        try:
            body, headers = _message(event, self._link.client.max_payload)
            await jetstream.publish(subject(event.service), body, headers=headers)
        except Exception as error:
            await self._link.complain("publish an event", error)
        else:
            del self._unpublished[event.id]


class _Consumer:
    def __init__(self, link: _Link, outbox: Outbox, service: Service, workers: int, deliver: Deliver) -> None:
        self._link = link
        self._outbox = outbox
        self._service = service
        self._workers = workers
        self._deliver = deliver
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix=service)
        self._under_way: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        jetstream, name = await self._link.with_stream(), self._service.value
        await jetstream.add_consumer(
            STREAM,
            ConsumerConfig(
                durable_name=name,
                filter_subject=subject(self._service),
                ack_policy=AckPolicy.EXPLICIT,
                ack_wait=ACK_WAIT_SECONDS,
            ),
        )
        subscription = await jetstream.pull_subscribe_bind(name, STREAM)
        try:
            await self._pull(subscription)
        finally:
            with suppress(NatsError):
                await subscription.unsubscribe()

    async def finish(self) -> None:
        await asyncio.gather(*self._under_way)
        self._pool.shutdown()

    async def _pull(self, subscription: JetStreamContext.PullSubscription) -> None:
        looked = time.monotonic()
        while True:
            while len(self._under_way) >= self._workers:
                await asyncio.wait(self._under_way, return_when=asyncio.FIRST_COMPLETED)
            try:
                messages = await subscription.fetch(1, FETCH_SECONDS)
            except TimeoutError:
                messages = []
            for message in messages:
                delivery = asyncio.create_task(self._handle(message))
                self._under_way.add(delivery)
                delivery.add_done_callback(self._under_way.discard)
            if not messages or time.monotonic() - looked > FETCH_SECONDS:
                await self._look_for_losses(subscription)
                looked = time.monotonic()

    async def _look_for_losses(self, subscription: JetStreamContext.PullSubscription) -> None:
        """Raises if the consumer is gone. If it has no backlog, what was sent a while ago and never began is lost."""
        await self._link.jetstream()
        if (await subscription.consumer_info()).num_pending == 0:
            await asyncio.to_thread(self._outbox.forget_sent, self._service, LOST_SECONDS)

    async def _handle(self, message: Msg) -> None:
        try:
            event_id = str(UUID((message.headers or {}).get(ID_HEADER, "")))
        except ValueError:
            log.warning("dropped a message on %s that is no event of ours", message.subject)
            await self._answer(message.term())
            return
        delivery = asyncio.wrap_future(self._pool.submit(self._deliver, event_id))
        while not (await asyncio.wait([delivery], timeout=ACK_WAIT_SECONDS / 3))[0]:
            await self._answer(message.in_progress())
        if error := delivery.exception():
            await self._link.complain("record a delivery", error)
            await self._answer(message.nak(delay=RETRY_SECONDS))
        else:
            await self._answer(message.ack())

    async def _answer(self, answer: Awaitable[None]) -> None:
        """An answer that is lost costs one more delivery, which finds nothing to do."""
        try:
            await answer
        except (NatsError, OSError) as error:
            await self._link.complain("answer NATS", error)


class NatsBus:
    def __init__(self, url: str, outbox: Outbox, workers: int = 4) -> None:
        self._link = _Link(url)
        self._outbox = outbox
        self._workers = workers
        self._wake_relay: Callable[[], object] = lambda: None
        self._news = News(self._wake)
        outbox.on_news(self._news.add)

    def ready(self) -> bool:
        return self._link.client.is_connected

    def run(self, services: Collection[Service], deliver: Deliver, stop: threading.Event) -> None:
        asyncio.run(self._serve(services, deliver, stop))

    def _wake(self) -> None:
        # The loop may have closed, and the caller's transaction is committed all the same.
        with suppress(RuntimeError):
            self._wake_relay()

    async def _serve(self, services: Collection[Service], deliver: Deliver, stop: threading.Event) -> None:
        link, relay = self._link, _Relay(self._link, self._outbox, services, self._news)
        self._wake_relay = partial(asyncio.get_running_loop().call_soon_threadsafe, relay.woken.set)
        consumers = {one: _Consumer(link, self._outbox, one, self._workers, deliver) for one in services}
        jobs = {"connect to NATS": link.keep_open, "relay events": relay.run}
        jobs |= {f"pull the {service}'s events": consumer.run for service, consumer in consumers.items()}
        tasks = {asyncio.create_task(link.persist(task, job)) for task, job in jobs.items()}
        while not stop.is_set():
            await asyncio.sleep(WATCH_SECONDS)
        while tasks:
            # nats-py waits with wait_for, which on Python 3.11 can swallow a cancellation.
            for task in tasks:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=WATCH_SECONDS)
        for consumer in consumers.values():
            await consumer.finish()
        with suppress(NatsError, OSError):
            await asyncio.wait_for(link.client.close(), FETCH_SECONDS)
