"""A forge's errors, as refusals."""

from collections.abc import Iterator
from contextlib import contextmanager

from regreen_console.acting.means import Means
from regreen_console.refusals import Missing, Unavailable
from regreen_events.later import Later


@contextmanager
def asking_the_forge(means: Means, about: str) -> Iterator[None]:
    from regreen_providers.errors import NotFound, ProviderError

    try:
        yield
    except (ProviderError, Later) as error:
        kind = Missing if isinstance(error, NotFound) else Unavailable
        raise kind(means.store.redact(f"cannot read {about}: {error}")) from None
