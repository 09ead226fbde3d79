"""GitHub makes an App from a manifest that a signed-in person's browser posts to it."""

import html
import json
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

from regreen.initialising.finding import Target
from regreen_providers.github.setup import app_manifest

PAGE = "regreen-github-app.html"
MAX_NAME = 34
_TEXT = """\
<!doctype html>
<meta charset="utf-8">
<title>Make Regreen's GitHub App</title>
<form method="post" action="{organisation}">
<p>GitHub shows this manifest again before it makes anything.
<p><textarea name="manifest" rows="32" cols="80" readonly>{manifest}</textarea>
<p><button>Make it in the organisation {owner}</button>
<button formaction="{account}">Make it in my own account</button>
<p>Afterwards the address bar holds <code>?code=...</code>. Give that address to <code>regreen init</code>.
</form>
"""


def write_page(folder: Path, target: Target, hook_url: str | None) -> Path:
    owner = target.path.partition("/")[0]
    fields = {
        "owner": owner,
        "manifest": json.dumps(app_manifest(f"Regreen {owner}"[:MAX_NAME], target.web_url, hook_url), indent=2),
        "organisation": f"{target.web_url}/organizations/{quote(owner, safe='')}/settings/apps/new",
        "account": f"{target.web_url}/settings/apps/new",
    }
    page = folder / PAGE
    page.write_text(_TEXT.format_map({name: html.escape(value) for name, value in fields.items()}), encoding="utf-8")
    return page.resolve()


def code_in(pasted: str) -> str:
    with suppress(KeyError, ValueError):
        return parse_qs(urlsplit(pasted.strip()).query)["code"][0]
    return pasted.strip()
