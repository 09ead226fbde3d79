"""Turn a template and its facts into a response, and carry a notice over a redirect."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from itsdangerous import BadData, URLSafeTimedSerializer

from regreen_console.access.callers import Caller
from regreen_console.access.gate import caller_of
from regreen_console.acting.means import MAX_TEXT, Means, Receipt
from regreen_console.pages import charts, diffs
from regreen_console.pages.wording import FILTERS
from regreen_console.reading import operations
from regreen_console.reading.paging import MAX_TYPED
from regreen_console.refusals import Refusal
from regreen_logs.diagnosis import Category

if TYPE_CHECKING:
    from jinja2 import Environment

_SAID = "said"
_SAID_SECONDS = 60


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= FILTERS
    environment.globals |= {"columns": charts.columns, "files_of": diffs.files_of, "address": address}
    environment.globals |= {"CATEGORIES": list(Category), "MAX_TEXT": MAX_TEXT, "MAX_TYPED": MAX_TYPED}
    return environment


def render(template: str, status: int = 200, /, **facts: object) -> HTMLResponse:
    return HTMLResponse(_templates().get_template(f"{template}.html").render(facts), status)


def address(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}{'&' if '?' in path else '?'}{given}" if given else path


@dataclass(frozen=True)
class Notice:
    tone: str
    text: str
    about: str = ""
    """The incident that was just dealt with."""


@dataclass(frozen=True)
class Visit:
    """One request of somebody who is signed in."""

    request: Request
    means: Means
    who: Caller

    def page(self, template: str, status: int = 200, /, **facts: Any) -> HTMLResponse:
        store = self.means.store
        frame = {"visit": self, "waiting": operations.waiting(store), "pauses": operations.pauses(store)}
        return render(template, status, **({"notice": self.notice} | frame | facts))

    def here(self, **changes: object) -> str:
        """This page's address, with some of its query changed."""
        return address(self.request.url.path, **{**self.request.query_params, _SAID: None, **changes})

    def asked(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    @property
    def notice(self) -> Notice | None:
        try:
            return Notice(*self._signer.loads(self.asked(_SAID), max_age=_SAID_SECONDS))
        except BadData:
            return None

    def redirect(self, to: str, notice: Notice) -> Response:
        said = self._signer.dumps([notice.tone, notice.text[:600], notice.about])
        return RedirectResponse(address(to, **{_SAID: said}), 303)

    def act(self, back: str, action: Callable[[], Receipt], about: str = "") -> Response:
        try:
            return self.redirect(back, Notice("good", action().message, about))
        except Refusal as refusal:
            return self.redirect(back, Notice("bad", str(refusal)))

    @property
    def _signer(self) -> URLSafeTimedSerializer:
        """With the session's own secret, so that nobody else's link can put words on a page."""
        return URLSafeTimedSerializer(self.who.csrf, salt=_SAID)


async def _visit(request: Request) -> Visit:
    return Visit(request, request.app.state.means, caller_of(request))


Visiting = Annotated[Visit, Depends(_visit)]
