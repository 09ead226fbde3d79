"""The forge's pages for the commits and files of an errand's repository."""

import re
from urllib.parse import quote

from regreen_events.errands import Errand

# A forge shows these as a page with no line numbers, unless it is asked for the source.
_RENDERED = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".org", ".csv", ".tsv", ".ipynb", ".svg")


def commit_url(errand: Errand, commit: str) -> str:
    return f"{_root(errand)}/commit/{commit}"


def file_url(errand: Errand, commit: str, path: str, *, line: int | None = None, anchor: str = "") -> str:
    files, source = ("src/commit", "display=source") if errand.repo.system == "gitea" else ("blob", "plain=1")
    url = f"{_root(errand)}/{files}/{commit}/{quote(path)}"
    if line:
        return f"{url}?{source}#L{line}" if path.lower().endswith(_RENDERED) else f"{url}#L{line}"
    # The operator would take `#` and a digit for a reference to an issue.
    return url + "#" + re.sub(r"^\d", r"%3\g<0>", quote(anchor)) if anchor else url


def _root(errand: Errand) -> str:
    """A thread's address ends in its kind and its number."""
    return errand.url.rsplit("/", 2)[0]
