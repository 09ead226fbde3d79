"""Start the services, and stop them cleanly on SIGTERM or Ctrl-C."""

import gc
import logging
import signal
import socket
import sys
import threading
from pathlib import Path

import uvicorn

from regreen.errors import UsageError
from regreen.serving.logs import log_to_stderr
from regreen.serving.mesh import build_node
from regreen.serving.telemetry import export_spans
from regreen.serving.tokens import warn_of_refused_tokens
from regreen.serving.web import build_app
from regreen.wiring import Installation
from regreen.wiring.credentials import why_exposed
from regreen_config.documents import InvalidSettings
from regreen_events.catalog import Service
from regreen_providers.errors import ProviderError

log = logging.getLogger(__name__)

# Kubernetes waits 30 s by default. What is cut off is taken up again when its lease ends.
GRACE_SECONDS = 20


def serve_services(names: list[str], host: str, port: int) -> None:
    if unknown := [name for name in names if name not in list(Service)]:
        raise UsageError(f"there is no service {unknown[0]}; choose from {', '.join(Service)}")
    services = [service for service in Service if service in names or not names]
    installation = Installation.find(look_in=Path(), services=services)
    if Service.OPERATOR in services and (exposed := why_exposed(installation.settings)):
        raise UsageError(exposed)
    listener = _listen(host, port)
    try:
        node, bus, deliver = build_node(installation, services)
    except (InvalidSettings, ProviderError) as error:
        raise UsageError(str(error)) from None
    log_to_stderr(node.store.redact)
    warn_of_refused_tokens(installation.settings)
    for warning in node.warnings:
        log.warning(warning)

    send_last_spans = export_spans(services)
    stop = threading.Event()
    worker = threading.Thread(target=bus.run, args=(services, deliver, stop), name="bus", daemon=True)
    # No access log: Jenkins can only send its secret in the URL.
    config = uvicorn.Config(
        build_app(node, worker.is_alive), log_config=None, access_log=False, timeout_graceful_shutdown=5
    )
    server = uvicorn.Server(config)
    for number in (signal.SIGTERM, signal.SIGINT):
        # Uvicorn raises the signal again once it has stopped, which would end us before the handlers do.
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    # What start-up has made lives for good, and the collector would walk it again and again.
    gc.freeze()
    gc.enable()
    if Service.COLLECTOR in services:
        # By default a busy handler keeps the interpreter for 5 ms each time that a webhook needs it.
        sys.setswitchinterval(0.0005)
    worker.start()
    log.info("serving %s on %s port %d", ", ".join(services), host, listener.getsockname()[1])
    server.run([listener])
    stop.set()
    for interrupt in node.interrupts:
        interrupt()
    worker.join(GRACE_SECONDS)
    send_last_spans()
    log.info("stopped")


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"cannot listen on {host} port {port}: {error.strerror}") from None
