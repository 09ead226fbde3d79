"""The Dead Simple Signing Envelope, with one signature and no room for a second reading."""

import base64
from collections.abc import Iterable

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel, Field, ValidationError

from regreen_proof.keys import key_id

PAYLOAD_TYPE = "application/vnd.regreen.proof+json"


class NotIntact(ValueError):
    """The message says what is wrong with the bundle."""


class _Signature(BaseModel, extra="forbid"):
    keyid: str
    sig: str


class _Envelope(BaseModel, extra="forbid", serialize_by_alias=True):
    payload_type: str = Field(alias="payloadType")
    payload: str
    signatures: tuple[_Signature]


def _signed_bytes(payload: bytes) -> bytes:
    return b"DSSEv1 %d %b %d %b" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _decoded(text: str) -> bytes:
    try:
        data = base64.b64decode(text)
    except ValueError:
        data = b""
    if _encoded(data) != text:
        raise NotIntact("its base64 has been changed")
    return data


def wrap(payload: bytes, key: Ed25519PrivateKey) -> bytes:
    signature = _Signature(keyid=key_id(key.public_key()), sig=_encoded(key.sign(_signed_bytes(payload))))
    return (
        _Envelope(payloadType=PAYLOAD_TYPE, payload=_encoded(payload), signatures=(signature,))
        .model_dump_json()
        .encode()
    )


def unwrap(envelope: str, trusted: Iterable[Ed25519PublicKey]) -> tuple[bytes, str]:
    """The payload, and the id of the key that signed it."""
    try:
        parsed = _Envelope.model_validate_json(envelope)
    except ValidationError:
        raise NotIntact("it is no DSSE envelope with one signature") from None
    if parsed.payload_type != PAYLOAD_TYPE:
        raise NotIntact("its payload is not a Regreen proof")
    [signature], payload = parsed.signatures, _decoded(parsed.payload)
    key = next((key for key in trusted if key_id(key) == signature.keyid), None)
    if key is None:
        raise NotIntact("it is not signed by a trusted key")
    try:
        key.verify(_decoded(signature.sig), _signed_bytes(payload))
    except InvalidSignature:
        raise NotIntact("its signature does not match its content") from None
    return payload, signature.keyid
