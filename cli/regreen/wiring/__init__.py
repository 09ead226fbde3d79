"""The collaborators that every way of running Regreen builds from its settings."""

import atexit
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from regreen.errors import UsageError
from regreen_config import secret_files
from regreen_config.documents import InvalidSettings
from regreen_config.settings import Settings, load_settings, settings_file
from regreen_store.engine import NewerSchema
from regreen_store.store import Store


@dataclass(frozen=True)
class Installation:
    settings: Settings
    file: Path | None

    @classmethod
    def find(cls, look_in: Path | None, services: Iterable[str] = tuple(secret_files.FILES_OF)) -> "Installation":
        """It has only the secrets of these services."""
        file = settings_file(look_in)
        try:
            return cls(load_settings(file, services), file)
        except InvalidSettings as error:
            raise UsageError(str(error)) from None

    def folder(self, name: str) -> Path:
        home = self.settings.home.expanduser().resolve()
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            (home / name).mkdir(exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot use {home} as the state folder (REGREEN_HOME): {error.strerror}") from None
        return home / name

    @property
    def sqlite_file(self) -> Path:
        return self.folder(".") / "regreen.db"

    def open_store(self, lane: str = "") -> Store:
        configured = self.settings.database_url
        url = configured.get_secret_value() if configured else f"sqlite:///{self.sqlite_file}"
        try:
            store = Store(url, self.settings.secrets(), lane)
        except (SQLAlchemyError, NewerSchema) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise UsageError(f"cannot open the database: {cause}") from None
        atexit.register(store.close)
        return store

    def private_files(self) -> list[Path]:
        """What no repository's code may read."""
        settings = self.settings
        keys = [github.private_key_file for github in (settings.github, *settings.github.instances.values())]
        secrets = self.file and self.file.parent / secret_files.FOLDER
        return [
            path
            for path in (self.folder("."), self.file, secrets, settings.commits.signing_key, settings.proof_key, *keys)
            if path
        ]
