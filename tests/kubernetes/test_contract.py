"""The contract of every sandbox, on this folder's `rig`."""

from tests.sandbox.test_contract import *  # noqa: F403
