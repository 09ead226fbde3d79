"""Secrets that a patch would add."""

from regreen_logs.redaction import find_secrets


def secret_lines(content: bytes) -> set[bytes]:
    """By line, since a patch puts its own marks between the lines of a key.

    Closing quotes and brackets are left out, as a formatter changes them.
    """
    lines = (
        line.strip().rstrip(b"'\")],;")
        for start, end in find_secrets(content)
        for line in content[start:end].splitlines()
    )
    return set(filter(None, lines))
