"""`make demo`: heal sample repositories with real tools, and no model, key or server."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from demo.stage import FOLDER, HASTY_DISCOUNTS, expect, sample, scene
from regreen_console.access.tokens import TOKEN_FILE, make_token_if_missing
from scripts.programs import ProgramUnavailable, ensure, tool_path
from tests.checkouts import Checkout

STAGE = FOLDER / "local"
CONSOLE = "http://127.0.0.1:8080"


def regreen(*arguments: str) -> str:
    print(f"$ regreen {shlex.join(arguments)}", flush=True)
    printed = subprocess.run(["regreen", *arguments], cwd=STAGE, stdout=subprocess.PIPE, text=True).stdout
    print(printed, flush=True)
    return printed


def heal_basket(basket: Checkout) -> tuple[str, str]:
    """What was printed, and the new branch."""
    printed = regreen("heal", "basket", "--run", "make lint")
    branches = [name for name in basket.branches() if name.startswith("autofix/")]
    expect("Fixed:" in printed and len(branches) == 1, "a proven fix on one new branch")
    return printed, branches[0]


def a_fix(basket: Checkout) -> None:
    scene("1. A hasty commit breaks `make lint` in two ways. Regreen fixes one, meets the next, and proves the result.")
    basket.commit({"discounts.py": HASTY_DISCOUNTS}, "Add discounts")
    _, branch = heal_basket(basket)
    print(f"$ git merge {branch}\n$ git log -1")
    basket.git("merge", branch)
    basket.git("branch", "--delete", branch)
    print(basket.git("log", "-1"))


def the_same_again(basket: Checkout) -> None:
    scene("2. An old copy of the file comes back. This time the knowledge base knows the failure.")
    basket.commit({"discounts.py": HASTY_DISCOUNTS}, "Bring discounts over from another branch")
    printed, _ = heal_basket(basket)
    expect("Seen before" in printed, "the failure to be recognised")


def a_logic_bug() -> None:
    scene("3. A logic bug fails a test. No fixer can mend that, so Regreen says what it knows and changes nothing.")
    rota = Checkout(STAGE / "rota", sample("rota"))
    rota.commit({"rota.py": sample("rota")["rota.py"].replace("(week - 1)", "week")}, "Simplify the rota")
    printed = regreen("heal", "rota", "--run", "pytest -q")
    expect("Not fixed:" in printed and rota.branches() == ["main"], "a report and no branch")


def main() -> None:
    # Without bubblewrap, heal runs these samples unconfined and says so.
    with suppress(ProgramUnavailable):
        if sys.platform == "linux" and not shutil.which("bwrap"):
            ensure("bubblewrap")
    shutil.rmtree(STAGE, ignore_errors=True)
    for name in [name for name in os.environ if name.startswith("REGREEN_")]:
        del os.environ[name]
    os.environ.update(PATH=tool_path(), REGREEN_HOME=str(STAGE / "state"))
    basket = Checkout(STAGE / "basket", sample("basket"))
    a_fix(basket)
    the_same_again(basket)
    a_logic_bug()
    scene("All three are on record.")
    regreen("incidents")
    state = os.path.relpath(STAGE / "state", Path.cwd())
    here = f"REGREEN_HOME={state} .venv/bin/regreen"
    print(f"To see every step of one:\n  {here} ledger INCIDENT\n")
    make_token_if_missing(STAGE / "state")
    token = (STAGE / "state" / TOKEN_FILE).read_text().strip()
    print(f"To see them in the console:\n  {here} serve\nThen open {CONSOLE} and sign in with {token}")


if __name__ == "__main__":
    main()
