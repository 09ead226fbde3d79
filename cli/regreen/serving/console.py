"""Build the console into a process."""

from starlette.routing import Route

from regreen.serving.node import Node
from regreen_config.console import Console
from regreen_console.access import tokens
from regreen_console.acting.means import Means
from regreen_console.app import console_app
from regreen_providers.systems import instances
from regreen_store.dispatch import Handlers


def build(node: Node) -> Handlers:
    means = Means(node.store, node.installation.settings, lambda: node.forges)
    # It comes last, and takes every path that no other service has.
    node.routes.append(Route("/{rest:path}", console_app(means, _access(node))))
    return {}


def _access(node: Node) -> Console:
    settings, folder = node.installation.settings, node.installation.folder(".")
    access = settings.console
    if oidc := access.oidc:
        if not (oidc.viewers.groups or oidc.viewers.emails or oidc.operators.groups or oidc.operators.emails):
            node.warnings.append("console.oidc names no viewers and no operators, so it lets nobody in")
        for host in oidc.login_claims.keys() - {name for _, name, _ in instances(settings)}:
            node.warnings.append(f"console.oidc.login_claims names {host}, which is no configured code host")
    if tokens.needs_own_token(access):
        tokens.make_token_if_missing(folder)
        access = tokens.with_own_token(access, folder)
        node.store.secrets += tuple(one.token.get_secret_value() for one in access.all_tokens().values())
        replicas = "; replicas need the same REGREEN_CONSOLE__TOKEN instead" if settings.database_url else ""
        node.warnings.append(f"the console asks for a token, which `regreen token` shows{replicas}")
    return access
