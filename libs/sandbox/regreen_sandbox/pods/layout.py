"""The folders of a pod's one volume, and the names that the operator and its agent agree on."""

from pathlib import Path

ROOT = Path("/regreen")
TREE, HOME, DOWNLOADS, TEMPORARY = (ROOT / name for name in ("tree", "home", "downloads", "tmp"))
LENT = ROOT / "lent"
"""Our own bash and env, for an image that has none."""
STEPS = ROOT / "steps"
"""A folder for each step. Its container sees only its own, as `STEP`, and cannot change it."""
STEP = ROOT / "step"
WAIT, TURN, OUTPUT, LAUNCHER, AUTHORITIES = "wait", "turn", "output", "launch", "authorities.pem"

TICKET_VARIABLE = "SANDBOX_TICKET"
TICKET_ROUTE = "/sandbox/ticket"
