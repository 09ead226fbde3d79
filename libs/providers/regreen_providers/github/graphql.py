"""The little that GitHub's REST API cannot do or tell."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from regreen_providers.errors import RateLimited, Refused
from regreen_providers.http import Api
from regreen_providers.limits import DEFAULT_DELAY, rate_limit_delay
from regreen_providers.shapes import Shape

T = TypeVar("T")


class Problem(Shape):
    type: str = ""
    message: str = ""


class Problems(Shape):
    errors: tuple[Problem, ...] = ()


class Data(Shape, Generic[T]):
    data: T


def ask(api: Api, name: str, query: str, variables: Mapping[str, object], shape: type[T]) -> T:
    answer = api.send("POST", {"query": query, "variables": variables})
    for problem in answer.read(Problems).errors:
        if problem.type.startswith("RATE_LIMIT"):
            raise RateLimited(f"{name} hit a rate limit", rate_limit_delay(429, answer.headers, "") or DEFAULT_DELAY)
        raise Refused(f"{name} failed: {problem.message}")
    return answer.read(Data[shape]).data  # type: ignore[valid-type]
