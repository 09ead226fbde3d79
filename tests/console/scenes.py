"""Incidents of every sort, made by a real `regreen serve` beside the GitHub double."""

from contextlib import contextmanager

from demo.stage import HASTY_DISCOUNTS, sample
from tests.forges.records import Job
from tests.forges.systems import SYSTEMS
from tests.samples import NO_REVERTS, UNFORMATTED
from tests.scripted_model import ScriptedModel, cause, causes
from tests.stories.installation import Installation
from tests.stories.project import Project

OPERATOR, VIEWER = "the-operators-own-token", "the-viewers-own-token"
MARKUP = """<img src=x onerror="document.title='taken'"><script>document.title='taken'</script></mark><h1>big"""
_CHATTER = "".join(f"[{step}/40] Packing sprites/tile-{step:02}.png\n" for step in range(1, 41))
_TIMED_OUT = """\
=================================== FAILURES ===================================
______________________________ test_card_is_charged ______________________________
    def test_card_is_charged():
>       assert gateway.charge(order).settled
E       assert False
tests/test_checkout.py:31: AssertionError
=========================== short test summary info ============================
FAILED tests/test_checkout.py::test_card_is_charged - assert False
========================= 1 failed, 84 passed in 9.12s =========================
"""


@contextmanager
def installation(folder, **more):
    with SYSTEMS["github"]() as forge, ScriptedModel() as model:
        model.says(causes())
        settings = {
            "console": {"token": OPERATOR, "viewer_token": VIEWER},
            "policy": {"mode": "fix", "merges": True},
            "policies": [{"match": "*/helpdesk-*", "flows": ["triage"]}],
            "models": {"voters": {name: model.model(name) for name in ("first", "second")}, "retries": 0},
            "knowledge": {"embeddings": False},
        }
        with Installation(forge, folder, **settings, **more) as regreen:
            regreen.model = model
            yield regreen


def proposed(regreen):
    shop = Project(regreen, sample("basket"), {"lint": "make lint"}, name="basket")
    shop.push({"discounts.py": HASTY_DISCOUNTS}, message="Add discounts")
    shop.run_ci()
    return shop


def seen_before(regreen):
    """A fix that was merged, and a second one for the same failure."""
    shop = proposed(regreen)
    shop.merge(shop.fixes[0].number)
    shop.run_ci()
    shop.push({"discounts.py": HASTY_DISCOUNTS}, message="Bring discounts over from another branch")
    shop.run_ci()
    return shop


def held(regreen):
    shop = Project(regreen, {".regreen.yml": "protected: ['maths.*']\n"}, name="billing")
    shop.push({"maths.py": UNFORMATTED})
    return shop


def reported(regreen, words="the atlas is behind its sprites", job="assets"):
    """The rules make nothing of it, and the models disagree."""
    for model, category, reason in (
        ("first", "generated", "The packed atlas was not made again after a sprite changed."),
        ("second", "config", "The packer reads its sprites from another folder than the build."),
    ):
        regreen.model.says(causes(cause(category, words, reason=reason)), model=model, when=words)
    shop = Project(regreen, NO_REVERTS, {"assets": "true"}, name="storefront")
    shop.forge.push(shop.path, "main", {"README": "A new banner"}, "Add the winter banner")
    shop.script(Job(job, "failed", f"{_CHATTER}{words}\n", command="./pack-assets"))
    return shop


def triaged(regreen, title):
    """The model is of no help."""
    regreen.model.says("No idea.", when="The export crashes")
    shop = Project(regreen, jobs={"test": "true"}, name="helpdesk")
    shop.forge.open_issue(shop.path, title, "The export crashes with a KeyError since the last release.")
    regreen.settle()
    return shop


def flaky(regreen):
    shop = Project(regreen, NO_REVERTS, {"test": "true"}, name="checkout")
    shop.forge.push(shop.path, "main", {"README": "Cards"})
    shop.script(Job("test", "failed", _TIMED_OUT))
    shop.script(Job("test", "passed", "85 passed in 8.70s\n"))
    return shop
