"""Build the named services and what they stand on. A process imports and connects only what it serves."""

from collections.abc import Collection
from functools import partial

from regreen.serving.lean import without
from regreen.serving.node import Node
from regreen.wiring import Installation
from regreen_config.documents import InvalidSettings
from regreen_events.bus import Bus, Deliver
from regreen_events.catalog import Service
from regreen_events.process_bus import ProcessBus
from regreen_providers.systems import instances
from regreen_sandbox.room import is_full
from regreen_store.dispatch import Dispatcher, Handlers, Retries
from regreen_store.engine import end_idle_transactions
from regreen_store.locks import LocalLocks, Locks
from regreen_store.outbox import SqlOutbox


def build_node(installation: Installation, services: Collection[Service]) -> tuple[Node, Bus, Deliver]:
    settings = installation.settings
    with without("pygments"):  # For the error pages of Alembic's templates, where this start migrates.
        node = Node(installation, installation.open_store())
    end_idle_transactions(node.store.engine, settings.lease_seconds)
    handlers = {kind: handler for service in services for kind, handler in _BUILDERS[service](node).items()}
    if not list(instances(settings)):
        node.warnings.append("no forge is configured: run `regreen init`, or go to the folder where you ran it")
    if (
        settings.database_url is None
        and set(Service) - {Service.CONSOLE} - set(services)
        and services != [Service.CONSOLE]
    ):
        node.warnings.append("REGREEN_DATABASE_URL is not set, so the other services must share this REGREEN_HOME")
    bus = _bus(node)
    node.probes["bus"] = bus.ready
    retries = Retries(lease_seconds=settings.lease_seconds, is_outage=partial(is_full, installation.folder(".")))
    dispatcher = Dispatcher(node.store, handlers, retries)

    def deliver(event_id: str) -> None:
        node.before_event()
        dispatcher.deliver(event_id)

    return node, bus, deliver


def _bus(node: Node) -> Bus:
    settings, outbox = node.installation.settings, SqlOutbox(node.store)
    if settings.nats_url is None:
        return ProcessBus(outbox, settings.workers)
    url = settings.nats_url.get_secret_value()
    with without(*([] if url.startswith("ws") else ["aiohttp"])):
        from regreen_events.nats_bus import NatsBus

    return NatsBus(url, outbox, settings.workers)


def _locks(node: Node) -> Locks:
    if (url := node.installation.settings.redis_url) is None:
        return LocalLocks(node.store, node.installation.folder("locks"))
    with without("opentelemetry.sdk"):
        from regreen_store.redis_locks import RedisLocks

    try:
        locks = RedisLocks(node.store, url.get_secret_value(), node.installation.settings.lease_seconds)
    except ValueError:
        raise InvalidSettings("settings: redis_url is no redis:// URL; percent-encode its password") from None
    node.probes["locks"] = locks.ready
    return locks


def _collector(node: Node) -> Handlers:
    from regreen_collector.enrolment import drop_untriaged, enrol
    from regreen_collector.handlers import handlers
    from regreen_collector.intake import Intake
    from regreen_collector.polling import Poller
    from regreen_collector.routes import webhook_route
    from regreen_collector.rush import Rush

    settings = node.installation.settings
    webhooks = {name: provider.webhook for name, provider in node.forges.providers.items() if provider.webhook}
    rush = Rush()
    node.routes.append(webhook_route(Intake(node.store, settings), webhooks, rush))
    node.before_event = rush.give_way
    with node.store.transaction(Service.COLLECTOR) as transaction:
        enrol(transaction, settings.repositories)
        drop_untriaged(transaction, settings)
        Poller(node.forges).start(transaction)
    if not settings.repositories:
        node.warnings.append("the allow-list is empty, so no repository is watched: set `repositories`")
    for name in node.forges.providers.keys() - webhooks.keys():
        node.warnings.append(f"{name} has no webhook secret, so its route is off and it is only polled")
    return handlers(node.forges, node.store)


def _diagnoser(node: Node) -> Handlers:
    from regreen_diagnoser.handlers import handlers, schedule_upkeep

    with node.store.transaction(Service.DIAGNOSER) as transaction:
        schedule_upkeep(transaction)
    return handlers(node.forges, node.store)


def _planner(node: Node) -> Handlers:
    from regreen_planner.handlers import handlers

    return handlers(node.forges, node.store)


def _operator(node: Node) -> Handlers:
    from regreen.wiring.keys import signing_key
    from regreen.wiring.sandboxing import operators_runner
    from regreen_checks.witness import Witness
    from regreen_operator.handlers import handlers
    from regreen_providers.writers import connect_writers

    runner, problem = operators_runner(node.installation)
    node.interrupts.append(runner.sandbox.stop)
    if problem:
        node.warnings.append(f"failures will be reported and not fixed, because {problem}")
    writers = connect_writers(node.installation.settings)
    return handlers(node.forges, writers, Witness(node.store, runner), _locks(node), signing_key(node.installation))


def _console(node: Node) -> Handlers:
    from regreen.serving import console

    return console.build(node)


_BUILDERS = {
    Service.CONSOLE: _console,
    Service.COLLECTOR: _collector,
    Service.DIAGNOSER: _diagnoser,
    Service.PLANNER: _planner,
    Service.OPERATOR: _operator,
}
