"""An installation's signing key."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from regreen.errors import UsageError
from regreen.wiring import Installation
from regreen_proof.keys import UnusableKey, as_pem, create_if_missing, private_key


def signing_key(installation: Installation) -> Ed25519PrivateKey:
    installation.folder(".")
    create_if_missing(installation.settings.proof_key_file)
    try:
        return private_key(installation.settings.proof_key_file)
    except UnusableKey as error:
        raise UsageError(str(error)) from None


def public_pem(installation: Installation) -> str:
    """A key that was made for the asking would have signed nothing, and every true bundle would fail with it."""
    if not (file := installation.settings.proof_key_file).exists():
        raise UsageError(
            f"there is no key in {file.parent}: the operator makes it when it first starts."
            " Run this where the operator runs, with its REGREEN_HOME or REGREEN_PROOF_KEY"
        )
    return as_pem(signing_key(installation).public_key())
