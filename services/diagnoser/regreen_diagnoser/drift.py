"""What differs between a green log and a red one, apart from the code: image, runner, tools and packages."""

import re
from collections import defaultdict
from collections.abc import Iterator

import re2  # type: ignore[import-untyped]

from regreen_logs.patterns import PatternSet

MAX_UPGRADES = 100
_VERSION = r"v?(\d[\w.+!-]*)"

# By what they tell. A pattern has one group for the version, or two for a name and its version.
_FACTS = {
    "runner": (
        r"^Current runner version: '([^']+)'",
        r"^Running with gitlab-runner (\S+)",
        r"^\S+\(version:(v[\d.]+)\) received task",
    ),
    "runner image": (r"^Image: (\S+\n(?:Version: \S+)?)",),
    "image": (
        r"^Using Docker executor with image (\S+)",
        r"^Using Kubernetes executor with image (\S+)",
        r"Start image=(\S+)",
    ),
    "image ": (r"^Using docker image \S+ for (\S+) with digest \S+@(sha256:\w{12})", r"FROM (\S+?)@(sha256:\w{12})"),
    "action ": (r"^Download action repository '([^'@]+)(@[^']+' \(SHA:\w{7})",),
    "Python": (
        rf"^Successfully set up \w+ \({_VERSION}\)",
        rf"^platform \w+ -- Python {_VERSION}",
        rf"^Using \w*Python {_VERSION}",
    ),
    "Node.js": (rf"^node: {_VERSION}", rf"^Node\.js {_VERSION}", rf"^Now using node {_VERSION}"),
    "Go": (r"^go version go(\S+)",),
    "Java": (rf"^Java version: {_VERSION}", r'^openjdk version "([^"]+)"', rf"^Resolved Java {_VERSION}"),
    "": (
        rf"^(npm|yarn|pnpm): {_VERSION}",
        rf"^(rustc|cargo|ruby|Terraform|Gradle|Apache Maven) {_VERSION}",
        rf"^ ?\+ ([\w@/.-]+)(?:==|@){_VERSION}",
        # A shell's trace, `+ kill 4711`, looks much like this.
        r"^\+ ([\w@/.-]+) (\d+\.\d+\.\d+(?:-[\w.]+)?)(?: \(.*\))?$",
        rf"^ *[-•] Installing ([\w.-]+) \({_VERSION}\)",
        rf"^ *Downloaded ([\w-]+) v{_VERSION}",
        rf"^go: downloading (\S+) {_VERSION}",
        rf"^(?:Installing|Using) ([a-z][\w-]+) {_VERSION}(?: with native extensions)?$",
    ),
}
_PATTERNS = [(label, f"(?m){pattern}") for label, group in _FACTS.items() for pattern in group]
_PRESENT = PatternSet((pattern for _, pattern in _PATTERNS), as_bytes=False)
_OWN_BUILD = re.compile(r"\+(?:\d+\.)?g[0-9a-f]{7}")
_PIP = re2.compile(rb"(?m)^Successfully installed (.+)")


def _facts(log: bytes) -> Iterator[tuple[str, str]]:
    for label, pattern in (_PATTERNS[index] for index in sorted(_PRESENT.found_in(log))):
        for found in re2.finditer(pattern.encode(), log):
            *name, version = (group.decode(errors="replace") for group in found.groups())
            yield label + "".join(name), " ".join(re.sub(r"Version:|' \(SHA:", " ", version).split())
    for found in _PIP.finditer(log):
        for package in found[1].decode(errors="replace").split():
            name, _, version = package.rpartition("-")
            if name:
                yield name, version


def _versions_in(log: bytes) -> dict[str, set[str]]:
    found: defaultdict[str, set[str]] = defaultdict(set)
    for name, version in _facts(log):
        # A version that holds a commit's hash is the project's own.
        if not _OWN_BUILD.search(version):
            found[name].add(version)
    return found


def _listed(versions: set[str]) -> str:
    return ", ".join(sorted(versions))[:100]


def upgrades(green: bytes, red: bytes, evidence: str) -> dict[str, tuple[str, str]]:
    """What the failure names comes first. A red job stops early, so what only one log tells is no difference."""
    before, after = _versions_in(green), _versions_in(red)
    changed = [name for name in after if name in before and after[name] - before[name]]
    said = set(re.findall(r"\w+", evidence.lower().replace("-", "_")))
    changed.sort(key=lambda name: name.lower().replace("-", "_").rpartition("/")[2] not in said)
    return {name[:100]: (_listed(before[name]), _listed(after[name])) for name in changed[:MAX_UPGRADES]}
