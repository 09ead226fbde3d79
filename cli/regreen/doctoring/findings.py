"""What one check found."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"
    """It cannot be told from here."""
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    check: str
    status: Status
    detail: str
    mend: str = ""


@dataclass(frozen=True)
class Check:
    name: str
    subject: str = ""

    def ok(self, detail: str) -> Finding:
        return self.found(Status.OK, detail)

    def unknown(self, detail: str, mend: str = "") -> Finding:
        return self.found(Status.UNKNOWN, detail, mend)

    def warning(self, detail: str, mend: str) -> Finding:
        return self.found(Status.WARNING, detail, mend)

    def failed(self, detail: str, mend: str) -> Finding:
        return self.found(Status.FAILED, detail, mend)

    def found(self, status: Status, detail: str, mend: str = "") -> Finding:
        return Finding(self.name, status, f"{self.subject}: {detail}" if self.subject else detail, mend)
