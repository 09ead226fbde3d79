"""Put outside text into Markdown so that it stays text."""

import re
from urllib.parse import quote


def _ticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def one_line(text: str, limit: int = 300) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def code(text: str) -> str:
    line = one_line(text)
    ticks = _ticks(line, 1)
    return f"{ticks} {line} {ticks}" if "`" in line or not line else f"`{line}`"


def block(text: str, language: str = "text") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text.rstrip(chr(10))}\n{ticks}"


def plain(text: str) -> str:
    """For a sentence of ours that quotes outside words."""
    escaped = re.sub(r"[\\`*_\[\]<>|~&$!]", r"\\\g<0>", one_line(text, 600))
    return re.sub(r"(?i)://|\bwww\.", lambda link: f"{link[0][0]}\N{ZERO WIDTH SPACE}{link[0][1:]}", escaped)


def link(label: str, url: str) -> str:
    """`label` is already Markdown."""
    return f"[{label}]({quote(url, safe=':/?&=%#+,;')})" if url.startswith(("http://", "https://")) else label


def folded(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)


def bullets(items: list[str], limit: int = 10) -> str:
    more = [f"and {len(items) - limit} more"] if len(items) > limit else []
    return "\n".join(f"- {item}" for item in [*items[:limit], *more])


def some(names: list[str], limit: int = 3) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(code, names[:limit])) + more
