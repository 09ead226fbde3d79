"""An issue's text, and the part of it that its author wrote as sentences."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from regreen_logs.terminal import without_controls

MAX_TITLE = 300
MAX_BODY = 12_000
_GIST = 700

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CODE = re.compile(r"(```+|~~~+|\{code[^}\n]{0,40}\}|\{noformat\}).*?(?:```+|~~~+|\{code\}|\{noformat\}|\Z)", re.DOTALL)
_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)|<img\b[^>]{0,500}>")
_ADDRESS = re.compile(r"https?://[^\s)>\]]+")
_TAG = re.compile(r"</?[a-zA-Z][^<>\n]{0,200}>")
# What a form or a template put there: headings, boxes to tick, tables, and fields that were left empty.
_FURNITURE = re.compile(
    r"^[ \t]{0,8}(?:#{1,6} .*|\*\*[^*\n]+\*\*:?[ \t]*|[-*] \[[ xX]\].*|\|.*|_No response_[ \t]*)$", re.MULTILINE
)


def without_comments(markdown: str) -> str:
    return _COMMENT.sub(" ", markdown)


def _tidy(text: str) -> str:
    whole = text.encode(errors="replace").decode()
    lines = unicodedata.normalize("NFKC", whole).replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
    return without_controls(lines).strip()


@dataclass(frozen=True)
class Text:
    title: str
    body: str

    @classmethod
    def of(cls, title: str, body: str) -> "Text":
        return cls(" ".join(_tidy(title[:MAX_TITLE]).split())[:MAX_TITLE], _tidy(body[: 2 * MAX_BODY])[:MAX_BODY])

    @cached_property
    def written(self) -> str:
        """The body without what the template gave every issue."""
        return _FURNITURE.sub("", without_comments(self.body)).strip()

    @cached_property
    def prose(self) -> str:
        """Nor its code, pictures and addresses."""
        text = _FURNITURE.sub("", _CODE.sub("\n", without_comments(self.body)))
        text = _TAG.sub(" ", _ADDRESS.sub(" ", _PICTURE.sub(" ", text)))
        return "\n".join(filter(None, map(str.strip, text.split("\n"))))

    @property
    def is_cut(self) -> bool:
        return len(self.body) >= MAX_BODY

    @property
    def has_code(self) -> bool:
        return bool(_CODE.search(self.body))

    @property
    def first_code(self) -> str:
        found = re.search(r"(?m)^ *(```+|~~~+).*\n((?:.*\n)*?) *\1", self.body)
        return found[2].rstrip() if found else ""

    @property
    def has_picture(self) -> bool:
        return bool(_PICTURE.search(self.body))

    @property
    def gist(self) -> str:
        """What is embedded."""
        return f"{self.title}\n{self.prose}"[:_GIST].strip() or "-"
