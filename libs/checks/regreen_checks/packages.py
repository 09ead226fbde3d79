"""A repository's Node packages and workspaces."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from regreen_checks.documents import Table, exists, join, parent, read_json, read_yaml, strings, table, upwards
from regreen_repo.files import Files, once_per_files, paths_named

LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "npm-shrinkwrap.json": "npm", "package-lock.json": "npm"}
MANAGERS = ("npm", "yarn", "pnpm")


@dataclass(frozen=True)
class Package:
    directory: str
    manifest: Table

    @property
    def scripts(self) -> dict[str, str]:
        return {name: text for name, text in table(self.manifest, "scripts").items() if isinstance(text, str)}

    @property
    def dependencies(self) -> set[str]:
        kinds = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
        return {name for kind in kinds for name in table(self.manifest, kind)}


def packages_around(files: Files, directory: str) -> list[Package]:
    """The packages that hold this folder, nearest first."""
    return [_package(files, folder) for folder in upwards(directory) if exists(files, folder, "package.json")]


def all_packages(files: Files) -> list[Package]:
    return [_package(files, folder) for folder in _package_folders(files)]


def members(files: Files, root: Package) -> list[Package]:
    """The packages of the workspace that `root` heads."""
    return [_package(files, folder) for folder in _member_folders(files, root.directory, _patterns(files, root))]


def install_root(files: Files, package: Package) -> Package:
    """The package whose install also installs this one: its workspace's root, or itself."""
    outer = packages_around(files, package.directory)[1:]
    return next(
        (root for root in outer if package.directory in _member_folders(files, root.directory, _patterns(files, root))),
        package,
    )


def lock_files(files: Files, root: Package) -> list[str]:
    return [name for name in LOCK_FILES if exists(files, root.directory, name)]


def manager_of(files: Files, root: Package) -> str:
    named = str(root.manifest.get("packageManager")).partition("@")[0]
    return named if named in MANAGERS else next((LOCK_FILES[name] for name in lock_files(files, root)), "npm")


def _package(files: Files, directory: str) -> Package:
    return Package(directory, read_json(files, join(directory, "package.json")))


def _patterns(files: Files, root: Package) -> tuple[str, ...]:
    declared = root.manifest.get("workspaces")
    for_pnpm = read_yaml(files, join(root.directory, "pnpm-workspace.yaml"))
    return (*strings(declared), *strings(table(declared).get("packages")), *strings(for_pnpm.get("packages")))


@once_per_files
def _member_folders(files: Files, root: str, patterns: tuple[str, ...]) -> list[str]:
    def matches(folder: str, pattern: str) -> bool:
        pattern = join("/" + root, pattern)
        start, deep, _ = pattern.partition("**")
        return f"/{folder}".startswith(start) if deep else PurePosixPath("/", folder).match(pattern)

    return [
        folder
        for folder in (_package_folders(files) if patterns else [])
        if folder != root
        and any(matches(folder, pattern) for pattern in patterns)
        and not any(matches(folder, pattern[1:]) for pattern in patterns if pattern.startswith("!"))
    ]


def _package_folders(files: Files) -> list[str]:
    return [parent(path) for path in paths_named(files, "package.json") if "node_modules/" not in path]
