"""Values of any type that travels in an event, with every field filled in, defaults or not."""

from dataclasses import is_dataclass
from datetime import UTC, datetime
from functools import cache
from types import UnionType
from typing import Union, get_args, get_origin, get_type_hints

from hypothesis import strategies as st
from pydantic import BaseModel

from regreen_config.flows.review import Review
from regreen_config.policy import Policy
from regreen_config.rules import Rule

PLAIN = {
    str: st.text(max_size=4),
    int: st.integers(1, 2**53),
    Rule: st.just(Rule(pattern="busy", category="network")),
    Review: st.just(Review()),
    float: st.floats(allow_nan=False, allow_infinity=False),
    datetime: st.datetimes(timezones=st.just(UTC)),
    Policy: st.sampled_from([Policy(), Policy(mode="fix")]),
}


@cache
def values_of(kind):
    origin, parts = get_origin(kind), get_args(kind)
    if kind in PLAIN:
        return PLAIN[kind]
    if origin in (Union, UnionType):
        return st.one_of(*map(values_of, parts))
    if origin is tuple and parts[-1] is ...:
        return st.lists(values_of(parts[0]), min_size=1, max_size=1).map(tuple)
    if origin is dict:
        return st.dictionaries(*map(values_of, parts), max_size=1)
    if is_dataclass(kind) or (isinstance(kind, type) and issubclass(kind, BaseModel)):
        hints = get_type_hints(kind)
        names = hints if is_dataclass(kind) else kind.model_fields
        return st.builds(kind, **{name: values_of(hints[name]) for name in names})
    return st.from_type(kind)
