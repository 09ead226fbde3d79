"""The event and the fields that a webhook's payload shows by itself. A server reads them back from the forge."""

from typing import Any

from regreen_config.flows.rules_fields import On

Fields = dict[str, object]

_ACTIONS = {
    **dict.fromkeys(("opened", "open"), "opened"),
    **dict.fromkeys(("reopened", "reopen"), "reopened"),
    **dict.fromkeys(("closed", "close"), "closed"),
    **dict.fromkeys(("edited", "update"), "edited"),
    **dict.fromkeys(("labeled", "label_updated"), "labelled"),
    **dict.fromkeys(("synchronize", "synchronized"), "pushed"),
    **dict.fromkeys(("submitted", "reviewed"), "reviewed"),
    "ready_for_review": "ready",
    "merge": "merged",
}
_VERDICTS = {"success": On.RUN_PASSED, **dict.fromkeys(("failure", "failed", "timed_out"), On.RUN_FAILED)}
_TRIGGERS = {"merge_request_event": "pull_request", **dict.fromkeys(("workflow_dispatch", "web", "api"), "manual")}
_OUTSIDERS = ("NONE", "CONTRIBUTOR", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR", "MANNEQUIN")


def _at(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _names(items: Any, key: str) -> list[str]:
    return [name for item in items if (name := _at(item, key))] if isinstance(items, list) else []


def read_event(payload: Any) -> tuple[On | None, Fields]:
    """None if no rule can be on it."""
    name, fields = _gitlab(payload) if _at(payload, "object_kind") else _github(payload)
    default = _at(payload, "repository.default_branch") or _at(payload, "project.default_branch")
    if str(name).startswith("issue."):
        fields["branch"] = default
    if default and fields.get("branch"):
        fields["default_branch"] = fields["branch"] == default and not fields.get("fork")
    fields["repository"] = _at(payload, "project.path_with_namespace") or _at(payload, "repository.full_name")
    return On(name) if name in list(On) else None, fields


def _push(payload: Any) -> tuple[str | None, Fields]:
    ref, commits = str(_at(payload, "ref")), _at(payload, "commits")
    files = [path for kind in ("added", "modified", "removed") for paths in _names(commits, kind) for path in paths]
    head = [one for one in commits if _at(one, "id") == _at(payload, "after")] if isinstance(commits, list) else []
    message = _at(payload, "head_commit.message") or next(iter(_names(head, "message")), None)
    fields: Fields = {
        "branch": ref.removeprefix("refs/heads/"),
        "files": list(dict.fromkeys(files)),
        "message": message,
    }
    return On.PUSH if ref.startswith("refs/heads/") and str(_at(payload, "after")).strip("0") else None, fields


def _github(payload: Any) -> tuple[str | None, Fields]:
    if run := _at(payload, "workflow_run"):
        source, trigger = _at(run, "head_repository.full_name"), str(_at(run, "event"))
        return _VERDICTS.get(str(_at(run, "conclusion"))), {
            "workflow": str(_at(run, "path") or _at(run, "name")).partition("@")[0].rpartition("/")[2],
            "trigger": _TRIGGERS.get(trigger, trigger),
            "branch": _at(run, "head_branch"),
            "message": _at(run, "head_commit.message"),
            "fork": source not in (None, _at(payload, "repository.full_name")),
        }
    subject = _at(payload, "pull_request") or _at(payload, "issue")
    if not subject:
        return _push(payload)
    remark, action = _at(payload, "comment") or _at(payload, "review"), str(_at(payload, "action"))
    is_pull = bool(_at(payload, "pull_request") or _at(subject, "pull_request"))
    merged = _at(subject, "merged") or _at(subject, "pull_request.merged_at")
    what = "merged" if merged and action == "closed" else _ACTIONS.get(action)
    if _at(payload, "comment"):
        what = "commented" if action == "created" else None
    actor, head = _at(payload, "sender.login"), _at(subject, "head")
    standing = _at(remark or (subject if _at(subject, "user.login") == actor else None), "author_association")
    return f"{'pull_request' if is_pull else 'issue'}.{what}", {
        **{name: _at(subject, name) for name in ("number", "title", "draft")},
        "body": _at(subject, "body") or "",
        "state": "merged" if merged else _at(subject, "state"),
        "author": _at(subject, "user.login"),
        "labels": _names(_at(subject, "labels"), "name"),
        "label": _at(payload, "label.name"),
        "comment": _at(remark, "body") or _at(remark, "content"),
        "actor": actor,
        "can_write": standing not in _OUTSIDERS,
        "branch": _at(head, "ref"),
        "base": _at(subject, "base.ref"),
        "fork": _at(head, "repo.full_name") != _at(subject, "base.repo.full_name") if head else None,
    }


def _gitlab(payload: Any) -> tuple[str | None, Fields]:
    kind, own = payload["object_kind"], _at(payload, "object_attributes")
    if kind == "push":
        return _push(payload)
    if kind == "pipeline":
        builds, source = _at(payload, "builds"), str(_at(own, "source"))
        failed = [one for one in builds if _at(one, "status") == "failed"] if isinstance(builds, list) else []
        return _VERDICTS.get(str(_at(own, "status"))), {
            **_gitlab_subject(_at(payload, "merge_request")),
            "workflow": "pipeline",
            "trigger": _TRIGGERS.get(source, source),
            "branch": _at(payload, "merge_request.source_branch") or _at(own, "ref"),
            "message": _at(payload, "commit.message"),
            "failed_jobs": _names([one for one in failed if not _at(one, "allow_failure")], "name"),
        }
    fields: Fields = {"actor": _at(payload, "user.username")}
    if kind == "note":
        kind = next((one for one in ("merge_request", "issue") if _at(payload, one)), None)
        what = "commented" if _at(own, "action") != "update" else None
        fields |= {**_gitlab_subject(_at(payload, str(kind))), "comment": _at(own, "note")}
    else:
        had, has = (_names(_at(payload, f"changes.labels.{when}"), "title") for when in ("previous", "current"))
        label = next((name for name in has if name not in had), None)
        what = _ACTIONS.get(str(_at(own, "action")))
        if what == "edited":
            ready = _at(payload, "changes.draft.current") is False
            what = "pushed" if _at(own, "oldrev") else "ready" if ready else "labelled" if label else what
        fields |= {**_gitlab_subject(own), "labels": has or _names(_at(payload, "labels"), "title"), "label": label}
    return f"{'pull_request' if kind == 'merge_request' else kind}.{what}", fields


def _gitlab_subject(subject: Any) -> Fields:
    state, source = _at(subject, "state"), _at(subject, "source_project_id")
    return {
        "number": _at(subject, "iid"),
        "title": _at(subject, "title"),
        "body": _at(subject, "description"),
        "state": "open" if state in ("opened", "reopened") else state,
        "labels": _names(_at(subject, "labels"), "title"),
        "branch": _at(subject, "source_branch"),
        "base": _at(subject, "target_branch"),
        "draft": _at(subject, "draft"),
        "fork": source != _at(subject, "target_project_id") if source else None,
    }
