"""Which settings there are, and which one a wrong name was meant to be."""

import types
import typing
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from pydantic import BaseModel

Name = tuple[str, ...]
ANY_NAME, ANY_ITEM = "NAME", "[]"
_BETWEEN: dict[object, Name] = {
    dict: (ANY_NAME,),
    tuple: (ANY_ITEM,),
    list: (ANY_ITEM,),
    types.UnionType: (),
    typing.Union: (),
    typing.Annotated: (),
}


def sections_in(annotation: object) -> Iterator[tuple[Name, type[BaseModel]]]:
    """The sections that a field holds, each with what stands between the field's name and its settings'."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield (), annotation
    elif (between := _BETWEEN.get(typing.get_origin(annotation))) is not None:
        for part in typing.get_args(annotation):
            yield from ((between + more, section) for more, section in sections_in(part))


def fields_of(section: type[BaseModel]) -> dict[str, object]:
    """Each field's annotation, under the name that a file gives it."""
    if not section.__pydantic_fields_complete__:
        section.model_rebuild()
    return {field.alias or name: field.annotation for name, field in section.model_fields.items()}


def setting_names(section: type[BaseModel], within: tuple[type, ...] = ()) -> Iterator[Name]:
    """A section that holds itself is entered once."""
    for name, annotation in fields_of(section).items():
        yield (name,)
        if typing.get_origin(annotation) is dict:
            yield name, ANY_NAME
        for between, inner in sections_in(annotation):
            if inner not in (*within, section):
                yield from ((name, *between, *rest) for rest in setting_names(inner, (*within, section)))


def filled_in(name: Name, given: Sequence[str]) -> Name:
    """With the user's own names and positions, as far as `given` is for the same section."""
    return tuple(
        given[place] if part in (ANY_NAME, ANY_ITEM) and place < len(given) and given[0] == name[0] else part
        for place, part in enumerate(name)
    )


def likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:200].lower().replace("-", "_"), other.lower()).ratio()


def nearest(wrong: str, names: Iterable[str]) -> str:
    return max(names, key=lambda name: likeness(wrong, name))


def nearest_setting(root: type[BaseModel], wrong: Sequence[str]) -> str:
    """One of the same section, or else one of that very name that belongs in another."""
    *place, last = wrong
    neighbours = [name for section in _sections_at(root, place) for name in fields_of(section)]
    beside = nearest(last, neighbours or fields_of(root))
    if longer := [name for name in neighbours if name.endswith(f"_{last}")]:
        return ".".join([*place, nearest(last, longer)])
    elsewhere = [filled_in(name, wrong) for name in setting_names(root) if name[-1] == last]
    if neighbours and (likeness(last, beside) >= 0.85 or not elsewhere):
        return ".".join([*place, beside])
    names = elsewhere or [filled_in(name, wrong) for name in setting_names(root)]
    return nearest(".".join(wrong), map(".".join, names))


def _sections_at(section: type[BaseModel], place: Sequence[str]) -> Iterator[type[BaseModel]]:
    if not place:
        yield section
    elif place[0] not in (fields := fields_of(section)):
        # Pydantic puts the tag of a union's member into an error's place.
        yield from _sections_at(section, place[1:])
    else:
        for between, inner in sections_in(fields[place[0]]):
            yield from _sections_at(inner, place[1 + len(between) :])
