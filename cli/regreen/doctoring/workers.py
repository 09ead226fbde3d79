"""The sandbox and the models, each by a real try."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import closing

from pydantic import BaseModel

from regreen.doctoring.findings import Check, Finding, Status
from regreen.errors import UsageError
from regreen.wiring import Installation
from regreen.wiring.sandboxing import build_runner, kubernetes_sandbox
from regreen_config.models import Model
from regreen_config.policy import Mode
from regreen_config.settings import Settings
from regreen_llm.calls import Failed, Message, Payer, Problem
from regreen_llm.client import ModelClient

SANDBOX = Check("sandbox")
_TOOLCHAINS = ("python3", "node", "go", "cargo", "java")
_ADVICE = {
    Problem.CAPPED: "Raise models.caps, or wait.",
    Problem.TIMEOUT: "Raise its timeout_seconds, or check the server.",
    Problem.UNAVAILABLE: "Check its api_base, and network.proxy.",
    Problem.INVALID: "Use a model that can answer in JSON by a schema, or raise its max_output_tokens.",
}


class _Ready(BaseModel):
    ready: bool


def check_sandbox(installation: Installation) -> Iterator[Finding]:
    settings = installation.settings
    if not shutil.which("git"):
        yield SANDBOX.failed("git is not on PATH", "Install git.")
    in_pods = settings.sandbox.kind == "kubernetes"
    if problem := (kubernetes_sandbox(installation) if in_pods else build_runner(installation)[1]).why_unconfined():
        fixes = Mode.FIX in (settings.policy.mode, *(rule.mode for rule in settings.policies))
        mend = "Mend that for the operator. Until then failures are reported and not fixed."
        yield SANDBOX.found(Status.FAILED if fixes else Status.WARNING, problem, mend)
    elif in_pods:
        yield SANDBOX.ok(f"the cluster would accept a Job in {settings.sandbox.kubernetes.namespace}")
    else:
        found = ", ".join(filter(shutil.which, _TOOLCHAINS)) or "no toolchain"
        yield SANDBOX.ok(f"bubblewrap works, and PATH has {found}")


def chat_models(settings: Settings) -> dict[str, Model]:
    """By their place in the settings."""
    voters = {f"models.voters.{name}": model for name, model in settings.models.voters.items()}
    others = {f"models.{name}": one for name, one in settings.models} | {"triage.model": settings.triage.model}
    return voters | {place: one for place, one in others.items() if isinstance(one, Model)}


def check_models(installation: Installation) -> Iterator[Finding]:
    settings = installation.settings
    if not (models := chat_models(settings)):
        yield Check("models").ok("none is set, so only rules and fixers are used")
        return
    try:
        store = installation.open_store()
    except UsageError:
        yield Check("models").unknown("none is asked while the database, which keeps the caps, is away")
        return
    with closing(store):
        client = ModelClient(store, settings.models.model_copy(update={"retries": 0}), settings.network)
        for place, model in models.items():
            check, question = Check("models", f"{place} ({model.name})"), Message("user", "Say that you are ready.")
            payer = Payer(f"doctor:{uuid.uuid4().hex[:8]}", "doctor:", "doctor", "doctor")
            answer = client.ask(model, [question], _Ready, payer, prompt="doctor/1")
            if isinstance(answer, Failed):
                yield check.failed(answer.reason, _ADVICE.get(answer.problem, "Check its name and api_key."))
            else:
                yield check.ok(f"it answers, for {answer.spent.tokens} tokens and ${answer.spent.dollars:.4f}")
