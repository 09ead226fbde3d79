"""The console as one web application, behind its gate."""

from fastapi import FastAPI
from fastapi.telemetry import TelemetryConfig
from starlette.routing import Route

from regreen_config.console import Console
from regreen_console.access.gate import MCP, Gate
from regreen_console.access.sessions import Sessions
from regreen_console.access.signing_in import sign_in_routes
from regreen_console.acting.means import Means
from regreen_console.agents.endpoint import Endpoint
from regreen_console.errors import Errors
from regreen_console.pages.errors import error_page
from regreen_console.pages.routes import add_pages
from regreen_console.rest.routes import rest_routes


def console_app(means: Means, access: Console) -> FastAPI:
    sessions, errors = Sessions(access, means.store), Errors(error_page, means.store.redact)
    # FastAPI's own spans would hold each URL's query, which may hold a secret.
    silent: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
    app = FastAPI(openapi_url=None, telemetry=silent, redirect_slashes=False)
    errors.install(app)
    app.add_middleware(Gate, sessions=sessions, explain=errors.explain)
    app.include_router(sign_in_routes(sessions, means.settings.network))
    add_pages(app, means, access)
    app.include_router(rest_routes(means))
    app.router.routes.append(Route(MCP, Endpoint(means)))
    return app
