"""The webhook routes. The path chooses the provider, since forges send one another's headers."""

from collections.abc import Mapping
from http import HTTPStatus

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from regreen_collector.batches import Batches
from regreen_collector.intake import Intake, Receipt
from regreen_collector.rush import Rush
from regreen_providers.incoming import Delivery, Webhook

MAX_BODY_BYTES = 5 << 20
TOO_LARGE = Receipt(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the body is larger than {MAX_BODY_BYTES >> 20} MiB")


def webhook_route(intake: Intake, webhooks: Mapping[str, Webhook], rush: Rush) -> Route:
    batches = Batches(intake, rush)

    async def receive(name: str, request: Request) -> Receipt:
        if name not in webhooks:
            return Receipt(HTTPStatus.NOT_FOUND, "this route is off: it has no webhook secret")
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return TOO_LARGE
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                return TOO_LARGE
        delivery = Delivery(dict(request.headers.items()), bytes(body), dict(request.query_params))
        slip = intake.read(name, webhooks[name], delivery)
        return slip if isinstance(slip, Receipt) else await batches.keep(slip)

    async def answer(request: Request) -> JSONResponse:
        """`/webhooks/github`, or `/webhooks/github/NAME` for a named instance."""
        try:
            receipt = await receive(request.path_params["instance"].strip("/").replace("/", "."), request)
        except ClientDisconnect:
            receipt = Receipt(HTTPStatus.BAD_REQUEST, "the body was cut off")
        return JSONResponse({"detail": receipt.detail}, receipt.status)

    return Route("/webhooks/{instance:path}", answer, methods=["POST"])
