"""Write the folder of secrets. Lines that a person added stay as they are."""

import io
import json
import os
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path

from dotenv.parser import parse_stream

from regreen_config.secret_files import MODELS, read_text, read_variables

_HEADING = "# Only the services that need these get them. One NAME=value a line.\n"


def new_secret() -> str:
    # It begins with a letter, or NATS would try to read it as a number.
    return f"rg{secrets.token_hex(24)}"


@dataclass(frozen=True)
class Vault:
    folder: Path

    def open(self) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.folder.chmod(0o700)
        (self.folder / ".gitignore").write_text("*\n")

    def get(self, file: str, name: str) -> str | None:
        return read_variables(self.folder / file).get(name) if (self.folder / file).exists() else None

    def put(self, file: str, name: str, value: str) -> None:
        text = read_text(self.folder / file) if (self.folder / file).exists() else _HEADING
        kept = "".join(line.original.string for line in parse_stream(io.StringIO(text)) if line.key != name)
        # Compose and python-dotenv agree on a bare word, on single quotes, and on \n within double quotes.
        written = json.dumps(value) if "\n" in value else value if value.isalnum() else f"'{value}'"
        self._write(file, f"{kept.rstrip()}\n{name}={written}\n")

    def ensure(self, file: str, name: str, value: str | None = None) -> str:
        """The value that is there, or else this one or a new secret."""
        if not (found := self.get(file, name)):
            self.put(file, name, found := value or new_secret())
        return found

    def ensure_for_compose(self) -> None:
        """`regreen serve` does not read the servers' files, so by itself it stays one process on SQLite."""
        postgres = self.ensure("postgres.env", "POSTGRES_PASSWORD")
        nats, redis = self.ensure("nats.env", "NATS_TOKEN"), self.ensure("redis.env", "REDIS_PASSWORD")
        self.ensure("mesh.env", "REGREEN_DATABASE_URL", f"postgresql://regreen:{postgres}@postgres:5432/regreen")
        self.ensure("mesh.env", "REGREEN_NATS_URL", f"nats://{nats}@nats:4222")
        self.ensure("locks.env", "REGREEN_REDIS_URL", f"redis://:{redis}@redis:6379/0")
        if not (self.folder / MODELS).exists():
            self._write(MODELS, _HEADING + "# REGREEN_MODELS__EDITOR__API_KEY=\n")

    def _write(self, file: str, text: str) -> None:
        """A temporary file is private from its first byte, and a crash leaves the old one whole."""
        descriptor, name = tempfile.mkstemp(dir=self.folder)
        with os.fdopen(descriptor, "w", encoding="utf-8") as new:
            new.write(text)
        Path(name).replace(self.folder / file)
