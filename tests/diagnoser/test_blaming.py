"""Whose fault, from real git history and stored runs."""

import itertools
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from regreen_config.policy import JobKind, Policy
from regreen_config.settings import Settings
from regreen_diagnoser.blaming import Inquiry
from regreen_diagnoser.faults import find_faults
from regreen_diagnoser.flakes import note_failures
from regreen_diagnoser.handlers import Diagnoser
from regreen_diagnoser.suspects import Changes
from regreen_diagnoser.tiers import Tiers
from regreen_events.failures import Culprit, Failure, GreenJob, JobFailure
from regreen_events.forge import FailedTest, Job, Run, RunRef, Status
from regreen_knowledge.base import KnowledgeBase, Upkeep
from regreen_logs.diagnosis import Category
from regreen_repo.mirror import Mirror
from regreen_repo.remote import Remote
from regreen_store.runs import add_run
from regreen_store.store import Store
from regreen_store.tables import now
from tests.checkouts import Checkout
from tests.knowledge.examples import SHOP, case, keep

MATHS = "def half(number):\n    return number / 2\n\n\ndef double(number):\n    return times(number, 2)\n"
BROKEN = MATHS.replace("number, 2", "number, 3")
TESTS = "from maths import double\n\n\ndef test_double():\n    assert double(3) == 6\n"
FILES = {"maths.py": MATHS, "test_maths.py": TESTS, "deep.py": "FACTOR = 1\n", "requirements.txt": "PyYAML\nsix==1.0\n"}
NO_SIX = "ERROR: Could not find a version that satisfies the requirement six==1.0 (from versions: 1.16.0)\n"


def pytest_log(error="assert 9 == 6"):
    return (
        "=== FAILURES ===\n___ test_double ___\n\n    def test_double():\n>       assert double(3) == 6\n"
        f"E       {error}\n\ntest_maths.py:5: AssertionError\n=== short test summary info ===\n"
        f"FAILED test_maths.py::test_double - {error}\n=== 1 failed in 0.02s ===\n"
    )


class History:
    def __init__(self, folder, store):
        self.checkout, self.store, self._numbers = Checkout(folder / "shop", FILES), store, itertools.count()
        remote = Remote(str(self.checkout.folder), git_folder=self.checkout.folder / ".git")
        self.mirror, self.commit = Mirror(folder / "mirror", remote, {}), self.checkout.commit
        self.green = self.checkout.head()

    def _run(self, status, jobs, **fields):
        number = next(self._numbers)
        usual = {"repo": SHOP, "workflow": "ci", "branch": "main", "commit": self.checkout.head(), "url": f"/{number}"}
        ref, started = RunRef(ci="github", project=SHOP.path, id=str(number)), now() + timedelta(seconds=number)
        run = Run(ref=ref, status=status, jobs=jobs, started_at=started, **usual | fields)
        with self.store.transaction() as transaction:
            add_run(transaction, run)
        return run

    def passes(self, skipped=(), **fields):
        run = self._run(
            Status.PASSED, [Job(id="1", name="test", status=Status.PASSED, skipped_steps=skipped)], **fields
        )
        self.green = run.commit if run.line == "main" else self.green

    def failure(self, log, green_log="ok\n", legs=("test",), **fields):
        jobs = [Job(id="1", name=name, status=Status.FAILED, failed_step="Test") for name in legs]
        green = GreenJob(name="test", url="", commit=self.green, log=self.store.put_blob(green_log.encode()))
        failed = [JobFailure(job=job, log=self.store.put_blob(log.encode()), greens=(green,)) for job in jobs]
        failure = Failure(run=self._run(Status.FAILED, jobs, **fields), jobs=failed, policy=Policy())
        return failure, find_faults(failed, (), (), self.store.blob)[0][0]

    def fails(self, *arguments, **options):
        failure, fault = self.failure(*arguments, **options)
        changes = Changes(self.mirror, self.green, failure.run.commit, self.store.redact)
        fault = Inquiry(failure, changes, self.store).examine(fault)
        with self.store.transaction() as transaction:
            note_failures(transaction, failure.run, [fault])
        return fault

    def suspect(self, *arguments):
        blame = self.fails(*arguments).blame
        return blame and blame.suspect and blame.suspect.commit

    def flakes(self, **fields):
        self.fails(pytest_log(), **fields)
        self.passes(**fields)


@pytest.fixture
def shop(tmp_path):
    with closing(Store(f"sqlite:///{tmp_path}/regreen.db")) as store:
        yield History(tmp_path, store)


@pytest.mark.parametrize(
    "innocent",
    [
        {"maths.py": BROKEN.replace("def double", "# Twice.\ndef double")},
        {"maths.py": BROKEN.replace("number / 2", "number * 0.5")},
        {"test_maths.py": TESTS.replace("double(3) == 6", "double( 3 )==6")},
        {"other.js": "function f() {\n  const double = 1\n}\nfunction failed() {}\n"},
    ],
    ids=["a comment above", "the function above", "the failing line's layout", "a local namesake"],
)
def test_a_later_commit_nearby_is_not_blamed(shop, innocent):
    culprit = shop.commit({"maths.py": BROKEN})
    shop.commit(innocent)
    assert shop.suspect(pytest_log()) == culprit


def test_a_new_test_in_the_same_file_is_not_blamed(shop):
    shop.commit({"deep.py": "FACTOR = 2\n"})
    shop.commit({"test_maths.py": TESTS + "\n\ndef test_other():\n    assert True\n"})
    assert shop.suspect(pytest_log()) is None


def test_moving_a_file_is_not_writing_it(shop):
    culprit = shop.commit({"maths.py": BROKEN})
    shop.checkout.git("mv", "test_maths.py", "test_sums.py")
    shop.commit({})
    assert shop.suspect(pytest_log().replace("test_maths", "test_sums")) == culprit


def test_odd_files_in_the_change_do_not_hide_the_culprit(shop):
    old = b"def caf\xe9():\r\n" + b"    pass\r\n" * 9
    shop.green = shop.commit({"[é] x.py": old + b"    one", "a.bin": b"\0\1"})
    culprit = shop.commit({"maths.py": BROKEN})
    shop.checkout.git("rm", "deep.py")
    shop.commit(
        {"[é] x.py": old + b"    two\x0c\rthree", "a.bin": b"\0\2", "empty": "", "big.lock": "a = 1\n" * 20_000}
    )
    assert shop.suspect(pytest_log()) == culprit


def test_a_removal_is_blamed_on_who_removed_it(shop):
    half = MATHS.partition("\n\n\n")[0] + "\n"
    culprit = shop.commit({"maths.py": half})
    shop.commit({"maths.py": f"# Sums.\n{half}"})
    assert shop.suspect(pytest_log("NameError: name 'double' is not defined")) == culprit


@pytest.mark.parametrize(
    ("path", "source", "log"),
    [
        ("a.go", "func (c *Cart) Total() int {\n\treturn 1\n}\n", "./b.go:3:9: too many arguments in call to c.Total"),
        (
            "Cart.java",
            "class Cart {\n  public int total(int tax)\n  {\n    return 1;\n  }\n}\n",
            "Shop.java:3: error: cannot find symbol: method total()",
        ),
    ],
)
def test_methods_of_other_languages(shop, path, source, log):
    shop.green = shop.commit({path: source})
    culprit = shop.commit({path: source.replace("1", "2")})
    shop.commit({"deep.py": ""})
    assert shop.suspect(f"{log}\n") == culprit


def test_the_hunk_shows_the_line_that_the_failure_points_at(shop):
    shop.commit({"long.py": "".join(f"line_{number} = 1\n" for number in range(1, 201))})
    assert "+line_150 = 1" in shop.fails("long.py:150:1: F821 Undefined name `x`\n").blame.suspect.hunk


def test_a_withdrawn_package_is_nobodys_commit(shop):
    shop.commit({"pyproject.toml": 'version = "2"\n', "requirements.txt": FILES["requirements.txt"] + "click\n"})
    assert shop.suspect(NO_SIX) is None


@pytest.mark.parametrize(
    ("requirements", "log"),
    [("PyYAML\nsix==9\n", NO_SIX.replace("1.0", "9")), ("six==1.0\n", "ModuleNotFoundError: No module named 'yaml'\n")],
)
def test_the_commit_that_changed_or_dropped_the_package_is_blamed(shop, requirements, log):
    culprit = shop.commit({"requirements.txt": requirements})
    shop.commit({"requirements.txt": f"click\n{requirements}", "pyproject.toml": 'version = "2"\n'})
    assert shop.suspect(log) == culprit


def test_a_build_file_that_ends_in_txt_is_code(shop):
    culprit = shop.commit({"CMakeLists.txt": "add_compile_options(-Werror)\n"})
    assert shop.suspect("main.c:3:5: error: unused variable 'x' [-Werror=unused-variable]\n") == culprit


def test_a_job_without_a_log_blames_no_commit(shop):
    shop.commit({"maths.py": BROKEN})
    assert shop.fails("").blame is None


def test_a_new_linter_that_dislikes_an_old_line_blames_no_commit(shop):
    shop.commit({"maths.py": BROKEN})
    finding = "maths.py:1:5: ANN201 Missing return type annotation\nFound 1 error.\n"
    assert shop.suspect(f" + ruff==0.9.0\n$ ruff check .\n{finding}", " + ruff==0.8.0\n") is None


def test_a_commit_that_passed_the_job_is_innocent(shop):
    shop.commit({"maths.py": BROKEN})
    shop.passes(branch="feature")
    fault = shop.fails(" + numpy==2.0\n" + pytest_log(), " + numpy==1.0\n")
    assert fault.blame.culprit is Culprit.SURROUNDINGS


def test_a_misspelt_host_is_the_changes_fault_and_an_old_one_is_not(shop):
    shop.green = shop.commit({"get.sh": "curl https://files.acme.io/a\n"})
    culprit = shop.commit({"get.sh": "curl https://files.acme.io/b\ncurl https://flies.acme.io/c\n"})
    new, old = (shop.fails(f"curl: (6) Could not resolve host: {name}.acme.io\n") for name in ("flies", "files"))
    assert (new.blame.suspect.commit, new.cause.transient) == (culprit, False)
    assert (old.blame.culprit, old.cause.transient) == (Culprit.INFRASTRUCTURE, True)


def test_a_pass_that_skipped_the_failing_step_shows_no_flakiness(shop):
    culprit = shop.commit({"maths.py": BROKEN})
    shop.passes(skipped=["Test"], branch="feature")
    assert shop.suspect(pytest_log()) == culprit


def test_a_flaky_test_is_excused_only_until_it_has_failed_three_times_in_a_row(shop):
    shop.flakes()
    culprit = shop.commit({"deep.py": "FACTOR = 2\n"})
    faults = [shop.fails(pytest_log()) for _ in range(3)]
    assert [fault.cause.transient for fault in faults] == [True, True, False]
    assert faults[-1].blame.suspect.commit == culprit


@pytest.mark.parametrize(
    "run",
    [
        {"log": pytest_log("KeyError: 'price'")},
        {"log": pytest_log(), "legs": ["test", "test (mac)", "test (windows)"]},
        {"log": " + numpy==2.0\n" + pytest_log("assert numpy.int64(9) == 6"), "green_log": " + numpy==1.0\n"},
    ],
    ids=["another error", "every leg", "an upgrade that it names"],
)
def test_a_flaky_test_that_fails_in_a_new_way_is_not_excused(shop, run):
    shop.flakes()
    shop.commit({"deep.py": "FACTOR = 2\n"})
    assert not shop.fails(**run).cause.transient


def test_a_test_that_once_passed_on_this_commit_is_not_flaky_if_every_rerun_fails(shop):
    shop.passes()
    faults = [shop.fails(pytest_log()) for _ in range(3)]
    assert [fault.blame.culprit for fault in faults] == [Culprit.FLAKY, Culprit.FLAKY, Culprit.SURROUNDINGS]
    assert not faults[-1].cause.transient
    shop.passes()
    assert shop.fails(pytest_log()).blame.culprit is Culprit.FLAKY


def test_a_fork_cannot_make_a_test_flaky(shop):
    shop.flakes(fork=True)
    shop.commit({"deep.py": "FACTOR = 2\n"})
    assert not shop.fails(pytest_log()).cause.transient


def test_a_runs_test_report_explains_a_check_and_no_deployment():
    job = Job(id="1", name="job", status=Status.FAILED)
    jobs = [JobFailure(job=job, kind=kind) for kind in (JobKind.CHECK, JobKind.RELEASE)]
    faults, _ = find_faults(jobs, [FailedTest(name="test_double")], (), {}.get)
    assert [fault.cause.category for fault in faults] == [Category.TEST, Category.UNKNOWN]


def test_open_causes_that_no_model_is_asked_about_are_noted(shop, tmp_path):
    failure, fault = shop.failure("error: the kiln went cold\n")
    faults, asked = [fault.model_copy(update={"cause": replace(fault.cause, fingerprint=one)}) for one in "abcd"], []
    tiers = Tiers(shop.store, KnowledgeBase(shop.store, Settings(home=tmp_path)), SimpleNamespace(vote=asked.append))
    _, [note] = tiers.settle(failure, faults, None)
    assert (len(asked), "first 3 of 4" in note) == (3, True)


def test_a_known_case_settles_an_open_cause_before_any_model_and_ends_its_reruns(shop, tmp_path):
    failure, fault = shop.failure("error: the kiln went cold\n")
    guess = replace(fault.cause, category=Category.NETWORK, transient=True, confidence=0.5)
    known = case(guess.summary, fingerprint=guess.fingerprint, category="config", evidence=guess.evidence[0].text)
    keep(shop.store, SHOP, known)
    tiers = Tiers(shop.store, KnowledgeBase(shop.store, Settings(home=tmp_path)), SimpleNamespace(vote=pytest.fail))

    [settled], notes = tiers.settle(failure, [fault.model_copy(update={"cause": guess})], None)

    assert (settled.cause.category, settled.cause.transient, notes) == (Category.CONFIG, False, [])


def test_what_the_upkeep_could_not_do_is_logged(shop):
    tiers = Tiers(shop.store, SimpleNamespace(upkeep=lambda: Upkeep(notes=("Cases wait to be embedded",))), None)
    with capture_logs() as logged:
        Diagnoser(None, shop.store, tiers).upkeep_due(None, shop.store)
    assert [entry["note"] for entry in logged] == ["Cases wait to be embedded"]
