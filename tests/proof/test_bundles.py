"""A real heal's bundle, and all the ways in which it might be doctored."""

import base64
import copy
import json
from types import SimpleNamespace

import pytest
import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given, settings
from hypothesis import strategies as st

from regreen_events.chains import hash_of
from regreen_proof import dsse
from regreen_proof.bundle import verify
from regreen_proof.keys import as_pem, private_key
from tests.checkouts import Checkout, json_lines, run_regreen
from tests.samples import FORMAT, LOGIC_BUG, TEST, TEST_OF_DOUBLE, UNFORMATTED

seeded = settings(derandomize=True, max_examples=200, deadline=None)


@pytest.fixture(scope="module")
def healed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proof")
    file, environment = folder / "proof.json", {"REGREEN_HOME": str(folder / "state")}
    project = Checkout(folder / "project", {"maths.py": UNFORMATTED})
    [answer] = json_lines(
        run_regreen("heal", project.folder, "--run", FORMAT, "--proof", file, "--json", environment=environment)
    )
    envelope, key = file.read_text(), private_key(folder / "state/proof-key.pem")
    payload = json.loads(base64.b64decode(json.loads(envelope)["payload"]))
    return SimpleNamespace(**locals())


def is_intact(healed, envelope):
    try:
        return bool(verify(envelope, [healed.key.public_key()]))
    except dsse.NotIntact:
        return False


def signed_again(healed, payload):
    return dsse.wrap(rfc8785.dumps(payload), healed.key).decode()


def test_it_verifies_here_and_with_the_public_key_anywhere(healed, tmp_path):
    elsewhere = {"REGREEN_HOME": str(tmp_path / "none")}
    (tmp_path / "key.pem").write_text(run_regreen("key", environment=healed.environment).stdout)
    (tmp_path / "other.pem").write_text(as_pem(Ed25519PrivateKey.generate().public_key()))
    (tmp_path / "saved.json").write_text(json.dumps(json.loads(healed.envelope), indent=2), "utf-8-sig", newline="\r\n")

    [facts] = json_lines(run_regreen("verify", healed.file, "--json", environment=healed.environment))

    assert (facts["intact"], facts["proven"], facts["completeness"]) == (True, True, 100)
    assert run_regreen("key", environment=elsewhere).returncode == 2
    assert facts["commit"] == healed.project.head(healed.answer["branch"])
    assert run_regreen("proof", facts["incident"], environment=healed.environment).stdout.strip() == healed.envelope
    for arguments, code in [
        (["saved.json", "--key", "key.pem"], 0),
        (["saved.json", "--key", "other.pem"], 1),
        (["key.pem", "--key", "key.pem"], 1),
        (["saved.json"], 2),
        (["saved.json", "--key", "saved.json"], 2),
        (["absent.json", "--key", "key.pem"], 2),
    ]:
        done = run_regreen("verify", *arguments, environment=elsewhere, cwd=tmp_path)
        assert (done.returncode, "Traceback" in done.stderr) == (code, False), arguments


def test_a_bundle_from_before_checks_had_an_optional_field_is_still_proven(healed):
    payload = copy.deepcopy(healed.payload)
    own = payload["chains"][payload["incident"]]
    for place, link in enumerate(own):
        entry = json.loads(link[0].replace('"image":null,', "")) | {"previous": own[place - 1][1] if place else None}
        link[0] = rfc8785.dumps(entry).decode()
        link[1] = payload["head"] = hash_of(link[0])
    assert payload["head"] != healed.payload["head"]

    bundle, _ = verify(signed_again(healed, payload), [healed.key.public_key()])

    assert bundle.summary.proven


def test_a_report_has_a_bundle_that_claims_no_fix(healed, tmp_path):
    project = Checkout(tmp_path / "project", {"maths.py": LOGIC_BUG, "test_maths.py": TEST_OF_DOUBLE})
    run_regreen("heal", project.folder, "--run", TEST, "--proof", tmp_path / "proof", environment=healed.environment)

    bundle, _ = verify((tmp_path / "proof").read_text(), [healed.key.public_key()])

    assert (bundle.summary.state, bundle.summary.proven, bundle.summary.patch) == ("reported", False, None)


@seeded
@given(st.data())
def test_changing_or_dropping_any_character_fails(healed, data):
    text = healed.envelope
    place = data.draw(st.integers(0, 80) | st.integers(0, len(text) - 1) | st.integers(len(text) - 200, len(text) - 1))
    other = data.draw(st.sampled_from(["", *'Aa0+/=" é']).filter(lambda one: one != text[place]))

    assert not is_intact(healed, text[:place] + other + text[place + 1 :])


def test_another_signer_fails_even_under_our_keys_name(healed):
    forged = json.loads(dsse.wrap(rfc8785.dumps(healed.payload), Ed25519PrivateKey.generate()))
    assert not is_intact(healed, json.dumps(forged))

    forged["signatures"][0]["keyid"] = json.loads(healed.envelope)["signatures"][0]["keyid"]
    assert not is_intact(healed, json.dumps(forged))
    assert is_intact(healed, signed_again(healed, healed.payload))


@seeded
@given(st.data())
def test_an_entry_that_is_changed_dropped_or_moved_fails_even_if_signed_again(healed, data):
    payload = copy.deepcopy(healed.payload)
    links = payload["chains"][data.draw(st.sampled_from(sorted(payload["chains"])))]
    one, other = data.draw(st.permutations(range(len(links))))[:2]
    match data.draw(st.sampled_from(["change", "change and hash", "drop", "swap"])):
        case "drop":
            del links[one]
        case "swap":
            links[one], links[other] = links[other], links[one]
        case how:
            links[one][0] = links[one][0].replace('"data":{', '"data":{"a":1,', 1)
            links[one][1] = links[one][1] if how == "change" else hash_of(links[one][0])

    assert not is_intact(healed, signed_again(healed, payload))


@pytest.mark.parametrize(
    "doctor",
    [
        lambda payload: payload["summary"].update(proven=False),
        lambda payload: payload["summary"].update(completeness=99),
        lambda payload: payload["summary"]["runs"][0]["before"].update(exit_code=7),
        lambda payload: payload["summary"]["timeline"].reverse(),
        lambda payload: payload["blobs"].update({payload["summary"]["patch"]: "b3RoZXI="}),
        lambda payload: payload["blobs"].popitem(),
        lambda payload: payload["chains"].update(stray=[]),
        lambda payload: payload.update(incident="another"),
    ],
)
def test_a_claim_that_the_chain_does_not_bear_out_fails_even_if_signed_again(healed, doctor):
    payload = copy.deepcopy(healed.payload)
    doctor(payload)

    assert not is_intact(healed, signed_again(healed, payload))
