"""The files from which a Kustomize overlay makes its Secrets. They are those of `regreen init`, and two more."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from string import Template

from dotenv.parser import Binding, parse_stream

from regreen.errors import UsageError
from regreen.initialising.vault import new_secret
from regreen_config.documents import InvalidSettings
from regreen_config.secret_files import CONSOLE, FOLDER, MODELS, OPERATOR, READING, WEBHOOKS, read_text, read_variables
from regreen_proof.keys import create_if_missing

SERVERS, PROOF_KEY = "servers.env", "proof-key.pem"
_FORGES = ("GITHUB", "GITLAB", "GITEA", "JENKINS")
_TOKENS = "".join(f"# REGREEN_{forge}__TOKEN=\n" for forge in _FORGES)
_TEMPLATES = {
    READING: f"# For all services but the operator: a token that can only read.\n{_TOKENS}",
    OPERATOR: f"# For the operator: a token that can write, and those of registries and chats.\n{_TOKENS}",
    WEBHOOKS: "# For the collector. Take the # off your forge's line, and give its webhook the same secret.\n"
    + "".join(f"# REGREEN_{forge}__WEBHOOK_SECRET=${forge}\n" for forge in _FORGES),
    MODELS: "# For the diagnoser and the planner, if they are to ask a model.\n# ANTHROPIC_API_KEY=\n",
    CONSOLE: "# For the console.\n",
}
_CONSOLE_TOKEN = "REGREEN_CONSOLE__TOKEN"


def make_secrets(overlay: Path) -> Iterator[str]:
    """Says what it did to each file."""
    template, folder = overlay / f"{SERVERS}.template", overlay / FOLDER
    if not template.is_file():
        raise UsageError(f"{overlay} has no {template.name}: name an overlay, such as deploy/k8s/overlays/bundled")
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
        for name, text in (_TEMPLATES | {SERVERS: read_text(template)}).items():
            yield f"{_provide(folder / name, text)} {folder / name}"
        yield f"{'kept' if (folder / PROOF_KEY).exists() else 'made'} {folder / PROOF_KEY}"
        create_if_missing(folder / PROOF_KEY)
    except OSError as error:
        raise UsageError(f"cannot use {error.filename}: {error.strerror}") from None
    except InvalidSettings as error:
        raise UsageError(str(error)) from None


def _provide(file: Path, template: str) -> str:
    if is_new := not file.exists():
        file.touch(mode=0o600)
        file.write_text(Template(template).safe_substitute(defaultdict(new_secret)), encoding="utf-8")
    variables = read_variables(file)
    lines = [_for_kustomize(line, file) for line in parse_stream(io.StringIO(read_text(file), newline=None))]
    if file.name == CONSOLE and _CONSOLE_TOKEN not in variables:  # Each replica would make one of its own.
        lines.append(f"{_CONSOLE_TOKEN}={new_secret()}\n")
    content = "".join(lines).encode()
    if is_changed := content != file.read_bytes():
        file.write_bytes(content)
    return "made" if is_new else "mended" if is_changed else "kept"


def _for_kustomize(line: Binding, file: Path) -> str:
    """Kustomize would take quotes and comments for a part of the value, and an empty value for one that is set."""
    text = line.original.string
    if not line.key:
        return text.removesuffix("\n") + "\n"
    if "\n" in (line.value or ""):
        raise UsageError(
            f"{file}: {line.key} has several lines, which Kustomize cannot read. "
            "Put a key into a file of its own, as docs/kubernetes.md says under Secrets"
        )
    blank_lines = re.sub(r"[^\n]", "", text.removesuffix(text.lstrip()))
    return f"{blank_lines}{'' if line.value else '# '}{line.key}={line.value}\n"
