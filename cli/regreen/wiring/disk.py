"""The state folder's clones and caches, under their one quota."""

from regreen.wiring import Installation
from regreen_sandbox.cache import EVICTABLE
from regreen_sandbox.quota import Quota


def disk_quota(installation: Installation) -> Quota:
    patterns = ("mirrors/*", *(f"cache/{pattern}" for pattern in EVICTABLE))
    return Quota(installation.folder("."), patterns, installation.settings.disk_quota_mb << 20)
