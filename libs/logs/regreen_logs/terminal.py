"""Turn what a job wrote to its terminal into the text that a person would see there."""

import re

_ESCAPE = (
    r"\x1b(?:\[8mha:[A-Za-z0-9+/=]*\x1b\[0m"  # a Jenkins annotation, before its codes are taken for colours
    r"|\[[0-9;:?<=>]*[ -/]?[@-~]"
    r"|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"
    r"|[()][0-9A-B]|[=>78M])"
)
_ESCAPES = re.compile(_ESCAPE)
RAW_ESCAPES = re.compile(_ESCAPE.encode())
_SPELT_OUT = re.compile(rb"\^\[\[[0-9;]*m")  # a colour code, as some viewers write it
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
_SECTION = re.compile(r"(?:section_(?:start|end):\d+|travis_(?:fold|time):(?:start|end)):[\w.:,=\[\]-]{1,300}\r")
_JOB_AND_STEP = re.compile(r"[^\t]++\t[^\t]++\t(?=\d{4}-\d\d-\d\dT)")  # as `gh run view` prints them
_STAMPS = re.compile(
    r"(?:\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z(?: [0-9a-f]{2}[OE](?:[ +]|$)| |$)"  # GitHub, Gitea, GitLab
    r"|\[\d{4}-\d\d-\d\dT[\d:.]{8,18}Z\](?: |$)"  # Jenkins pipelines
    r"|\d\d:\d\d:\d\d(?: |$))+"  # Jenkins' timestamper
)


def visible_lines(raw: bytes) -> list[str]:
    """One string for each line of `raw`, with no control codes, time stamp or trailing space."""
    return [_visible(line) for line in without_escapes(raw).decode(errors="replace").split("\n")]


def without_escapes(raw: bytes) -> bytes:
    if b"^[[" in raw:
        raw = _SPELT_OUT.sub(b"", raw)
    return RAW_ESCAPES.sub(b"", raw) if b"\x1b" in raw else raw


def without_controls(text: str) -> str:
    return _CONTROLS.sub("", _ESCAPES.sub("", text)).replace("\r", "")


def on_one_line(text: str) -> str:
    """For printing outside text, which must neither steer the terminal nor begin a line of its own."""
    return without_controls(" ".join(text.splitlines()))


def _visible(line: str) -> str:
    if not line.isprintable():
        if "section_" in line or "travis_" in line:
            line = _SECTION.sub("", line)
        # A carriage return lets a progress bar be written over.
        line = line.rstrip().rpartition("\r")[2]
        if not line.replace("\t", "").isprintable():
            line = _CONTROLS.sub("", line)
        if names := _JOB_AND_STEP.match(line):
            line = line[names.end() :]
    line = line.rstrip()
    stamps = line[:1] in "0123456789[" and _STAMPS.match(line)
    return line[stamps.end() :] if stamps else line
