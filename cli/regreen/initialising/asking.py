"""Secrets come from a variable or from the terminal, never from an argument, which others on the machine can see."""

import getpass
import os
import re
import sys

from regreen.errors import UsageError


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def token_from(variable: str, question: str | None = None) -> str | None:
    answer = os.environ.get(variable) or (getpass.getpass(f"{question}: ") if question and has_terminal() else "")
    token = answer.strip().strip("'\"")
    if not re.fullmatch(r"[\w.:@=+/~-]*", token, re.ASCII):
        raise UsageError(f"that token ({variable}) has a space or a stray character in it")
    return token or None
