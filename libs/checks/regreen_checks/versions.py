"""The version of a tool that a CI log shows. A number is all that is taken from it."""

import re

_NUMBER = rb"v?(?P<version>\d{1,4}(?:\.\d{1,4}){1,3})(?![\w+-]|\.\w)"
_READ_BYTES = 4 << 20
# As pip, uv, pnpm, yarn, Poetry, pipx, npx, ruff's action and the tools' own banners put it.
_FORMS = (
    rb"Successfully installed(?: \S+)* NAME-",
    rb"Requirement already satisfied: NAME(?:[<>=~!\[]\S*)? in .*\(",
    rb"\+ NAME(?:==| |@)",
    rb"Installing NAME \(",
    rb"installed package NAME ",
    rb"will be installed: NAME@",
    rb"Successfully installed NAME version ",
    rb"(?:^|Z )NAME,? (?:version )?",
)


def logged_version(log: bytes, package: str) -> str | None:
    """None also if the log shows several, as it does for a job with more than one environment."""
    name = b"[-_.]".join(re.escape(part.encode()) for part in re.split(r"[-_.]", package))
    start, first_word = log[:_READ_BYTES].lower(), re.split(r"[-_.]", package)[0].lower().encode()
    if first_word not in start:
        return None
    lines = [line for line in start.split(b"\n") if first_word in line and len(line) < 20_000]
    patterns = [re.compile(form.replace(b"NAME", name) + _NUMBER, re.IGNORECASE) for form in _FORMS]
    found = {match["version"].decode() for line in lines for each in patterns if (match := each.search(line))}
    return found.pop() if len(found) == 1 else None
