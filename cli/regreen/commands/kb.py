"""The arguments of `regreen kb`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from regreen.commands.options import AsJson

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Search, fill and tidy the past cases.")

RepoGlob = Annotated[str, typer.Option(metavar="GLOB", help="Only these repositories, as in the allow-list.")]


class Format(StrEnum):
    MARKDOWN = "markdown"
    JSONL = "jsonl"
    CSV = "csv"


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, or folders of them.")],
    repo: Annotated[
        str | None, typer.Option(metavar="HOST:PATH", help="The repository that they all belong to.")
    ] = None,
    form: Annotated[Format | None, typer.Option("--format", help="If a file's name does not tell.")] = None,
    encoding: Annotated[str, typer.Option(help="If the files are not UTF-8.", show_default=False)] = "utf-8-sig",
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2024.", show_default=False)
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite other cases that have the same id.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add post-mortems and tickets from Markdown, JSON Lines or CSV, or an export."""
    from regreen.operating import cases

    cases.import_files(paths, repo, form, encoding, day_first, replace, as_json)


@app.command()
def add(
    repo: Annotated[str, typer.Argument(metavar="REPO", help="As HOST:PATH.")],
    summary: Annotated[str, typer.Option(help="What failed, in one line.")],
    fix: Annotated[str, typer.Option(help="What mends it.")],
    cause: Annotated[str, typer.Option(help="Why it failed.")] = "",
    category: str = "unknown",
    evidence: Annotated[str, typer.Option(help="The log lines that show the failure.")] = "",
    fingerprint: Annotated[str, typer.Option(help="From a diagnosis, to tie the case to that very failure.")] = "",
    url: Annotated[str, typer.Option(help="Where to read more.")] = "",
    as_json: AsJson = False,
) -> None:
    """Add one case in words."""
    from regreen.operating import cases

    words = {"summary": summary, "fix": fix, "cause": cause, "evidence": evidence}
    cases.add(words | {"repo": repo, "category": category, "fingerprint": fingerprint, "url": url}, as_json)


@app.command()
def search(
    words: Annotated[
        list[str] | None,
        typer.Argument(help="Words of the failure or the fix, a fingerprint or an id.", show_default=False),
    ] = None,
    repo: RepoGlob = "*",
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many to show, best first.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Find past cases, with what became of each fix. With no words, list the newest."""
    from regreen.operating import cases

    cases.search(" ".join(words or []), repo, limit, as_json)


@app.command()
def export(
    repo: RepoGlob = "*",
    as_json: Annotated[bool, typer.Option("--json", help="An export is one JSON object a line either way.")] = True,
) -> None:
    """Print every case as JSON Lines, which `import` reads back."""
    from regreen.operating import cases

    cases.export(repo)


@app.command()
def prune(
    older_than: Annotated[
        int | None,
        typer.Option(metavar="DAYS", min=0, max=36_500, help="Go by each case's own date, whenever it was imported."),
    ] = None,
    repo: RepoGlob = "*",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remove the cases that have not changed for `knowledge.keep_days`."""
    from regreen.operating import cases

    cases.prune(older_than, repo, dry_run, as_json)


@app.command()
def embed(as_json: AsJson = False) -> None:
    """Fetch the embedding model if need be, and embed all waiting cases now."""
    from regreen.operating import cases

    cases.embed(as_json)
