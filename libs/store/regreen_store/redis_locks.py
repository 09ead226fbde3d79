"""Repository locks for a mesh. Redis decides whose turn it is, and the fence in SQL stops a replaced holder."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from regreen_events.later import Later
from regreen_store.locks import WAIT_SECONDS, Busy, Fence
from regreen_store.renewal import Renewals
from regreen_store.store import Store

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 2.0
POLL_SECONDS = 0.02
AWAY_SECONDS = 5.0


class RedisLocks:
    def __init__(self, store: Store, url: str, lease_seconds: float = 30) -> None:
        self._store = store
        self._lease_seconds = lease_seconds
        self._renewals = Renewals(lease_seconds)
        self._redis = Redis.from_url(
            url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            # The one retry replaces a pooled connection that a restart has broken.
            retry=Retry(NoBackoff(), 1),
        )

    def ready(self) -> bool:
        try:
            return bool(self._redis.ping())
        except RedisError:
            return False

    @contextmanager
    def hold(self, repo: str) -> Iterator[Fence]:
        lock = self._redis.lock(
            f"regreen:lock:{repo}",
            timeout=self._lease_seconds,
            sleep=POLL_SECONDS,
            blocking_timeout=WAIT_SECONDS,
            thread_local=False,
        )
        try:
            if not lock.acquire():
                raise Busy(repo)
        except RedisError as error:
            log.warning("could not ask Redis for the lock on %s: %s", repo, error)
            raise Later(f"Redis gave no lock on {repo}: {error}", AWAY_SECONDS) from None
        try:
            with self._renewals.keeping(f"the lock on {repo}", lock.reacquire):
                yield Fence.next(self._store, repo)
        finally:
            # A lock that is no longer ours is left alone, and one that we cannot reach runs out.
            with suppress(RedisError):
                lock.release()
