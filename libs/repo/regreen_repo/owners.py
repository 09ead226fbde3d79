"""Who is to review a change."""

import re
from collections.abc import Iterable

from codeowners import CodeOwners

from regreen_repo.files import Files, read_text

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", ".gitea/CODEOWNERS")
MAX_OWNERS = 10


def owners_of(base: Files, paths: Iterable[str]) -> list[str]:
    text = next(filter(None, (read_text(base, place) for place in _PLACES)), "")
    rules = CodeOwners("\n".join(filter(_is_sound, text.split("\n"))))
    return list(dict.fromkeys(owner for path in paths for _, owner in rules.of(path)))[:MAX_OWNERS]


def _is_sound(line: str) -> bool:
    """Forges skip a bad line, where the library would give up on the whole file."""
    try:
        CodeOwners(line)
    except (ValueError, re.error):
        return False
    return True
