"""The form in which a log is stored."""

from collections.abc import Iterable, Iterator

from regreen_logs.blocks import whole_lines
from regreen_logs.private_keys import unfinished_key
from regreen_logs.redaction import redact_bytes, spellings
from regreen_logs.terminal import visible_lines


def clean_log(chunks: Iterable[bytes], known: Iterable[str] = ()) -> Iterator[bytes]:
    """Valid UTF-8, redacted, without control codes or time stamps, and with every line where it was."""
    literals = spellings(tuple(known))
    held = b""
    for block in whole_lines(chunks):
        text = held + "\n".join(visible_lines(block)).encode()
        ready = unfinished_key(text)
        held = text[ready:]
        if ready:
            yield redact_bytes(text[:ready], literals)
    if held:
        yield redact_bytes(held, literals)
