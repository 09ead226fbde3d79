"""An installation's signing key and its stored bundles."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from regreen.errors import UsageError
from regreen.operating import refusals_as_usage
from regreen.wiring import Installation
from regreen_proof.keys import UnusableKey, create_if_missing, private_key
from regreen_store.store import Store


def signing_key(installation: Installation) -> Ed25519PrivateKey:
    installation.folder(".")
    create_if_missing(installation.settings.proof_key_file)
    try:
        return private_key(installation.settings.proof_key_file)
    except UnusableKey as error:
        raise UsageError(str(error)) from None


def stored_bundle(store: Store, incident: str) -> str:
    from regreen_console.acting.proofs import bundle

    with refusals_as_usage():
        return bundle(store, incident)
