import gc
import os
from dataclasses import replace

from regreen_repo.mirrors import Mirrors
from regreen_repo.remote import Remote
from regreen_sandbox import host
from regreen_sandbox.cache import EVICTABLE
from regreen_sandbox.quota import Quota
from tests.sandbox.rig import setup, write


def test_the_least_recently_used_go_until_the_rest_fit(tmp_path):
    for age, name in enumerate("cab"):
        os.utime(write(tmp_path / "kept" / name, {"data": os.urandom(500_000).hex()}), (age, age))
    write(tmp_path / "kept/fresh", {"data": "x"})
    quota = Quota(tmp_path, ["kept/*"], 2_500_000)
    assert [each.name for each in quota.enforce()] == ["c"]
    replace(quota, limit_bytes=0).tend()
    assert [each.name for each in tmp_path.glob("*/*")] == ["fresh"]


def test_a_mirror_stays_while_anything_reads_it(tmp_path):
    quota, mirrors = Quota(tmp_path, ["mirrors/*"], 0, grace_seconds=0), Mirrors(tmp_path / "mirrors", {})
    objects = mirrors.of(Remote("https://forge.test/a.git")).objects
    gc.collect()
    assert quota.enforce() == []
    del objects
    assert len(quota.enforce()) == 1
    assert mirrors.of(Remote("https://forge.test/a.git")).path.is_dir()


def test_a_job_keeps_its_caches_and_the_next_one_makes_them_again(make_rig, tmp_path, monkeypatch):
    rig, step = make_rig(), setup("mkdir made; echo 1 > made/file", "made")
    quota = Quota(tmp_path / "state/cache", EVICTABLE, 0, grace_seconds=0)
    watch, during = host.watch, []
    monkeypatch.setattr(host, "watch", lambda *given: during.extend(quota.enforce()) or watch(*given))
    assert (rig.output("cat made/file", setup=(step,)), during) == ("1", [])
    assert len(quota.enforce()) == 2
    assert len(rig.run("cat made/file", setup=(step,)).setup) == 1
