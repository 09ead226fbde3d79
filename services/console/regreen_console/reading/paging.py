"""Keyset paging: a cursor holds the sort key of the last row shown, so a deep page costs what the first one does."""

import base64
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field, TypeAdapter
from pydantic_core import to_json

from regreen_console.refusals import Invalid
from regreen_events.value import Value

PAGE = 50
MAX_TYPED = 300

Item = TypeVar("Item")
Key = TypeVar("Key")
Number = Annotated[int, Field(ge=0, lt=2**63)]
Name = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Page(Value, Generic[Item]):
    items: tuple[Item, ...]
    next: str | None = None
    """Give it as `after` for the next page. The last page has none."""


def page_of(items: Sequence[Item], limit: int, key: Callable[[Item], object]) -> Page[Item]:
    """`items` has more than `limit` if there is a next page."""
    more = len(items) > limit
    cursor = base64.urlsafe_b64encode(to_json(key(items[limit - 1]))).decode().rstrip("=") if more else None
    return Page(items=tuple(items[:limit]), next=cursor)


def key_in(cursor: str, shape: type[Key]) -> Key:
    try:
        key: Key = _adapter(shape).validate_json(base64.urlsafe_b64decode(cursor + "=="))  # type: ignore[arg-type]
    except ValueError:
        raise Invalid("`after` is not the `next` of a page of this list") from None
    return key


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def typed(text: str) -> str:
    """What a person typed or pasted, fit for a query."""
    if len(text) > MAX_TYPED:
        raise Invalid(f"a search, name or glob can have {MAX_TYPED} characters at most")
    return text.encode(errors="replace").decode().replace("\0", " ").strip()
