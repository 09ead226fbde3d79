"""The commands that GitLab takes out of a note or a description, and runs with its author's rights."""

import re

COMMANDS = (
    "approve|assign|assign_reviewer|close|confidential|draft|duplicate|label|lock|merge|move|ready|rebase|reopen|"
    "run_pipeline|target_branch|title|unlabel"
)
PIECE = re.compile(
    rf"(?P<fence>^```.+?\n```$)|^/(?P<command>{COMMANDS})(?:[ ](?P<argument>[^\n]*))?[ \t]*(?:\n|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)


def extract(text):
    """The text that is left, and each command with its argument."""
    text = text.replace("\r", "")
    commands = [(each["command"].lower(), each["argument"] or "") for each in PIECE.finditer(text) if each["command"]]
    left = PIECE.sub(lambda each: each["fence"] or "", text)
    return left.rstrip() if commands else text, commands
