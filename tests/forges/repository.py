"""A real bare git repository that people commit to without a work tree, and that git can reach over HTTP."""

import os
import subprocess
from urllib.parse import urlencode

import pygit2

from tests.forges.server import Reply


def git_environment():
    ours = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0"}
    return {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | ours


def git(folder, *arguments):
    done = subprocess.run(["git", *map(str, arguments)], cwd=folder, env=git_environment(), capture_output=True)
    if done.returncode:
        raise RuntimeError(f"git {arguments[0]} failed: {done.stderr.decode()}")
    return done.stdout.decode().strip()


class Repository:
    def __init__(self, folder):
        self.folder = folder
        if not (folder / "HEAD").exists():
            config = pygit2.init_repository(folder, bare=True, initial_head="main").config
            config["gc.auto"], config["maintenance.auto"] = 0, False
        self._git = pygit2.Repository(folder)

    def refs(self, prefix=""):
        """Commits by name, without the prefix."""
        found = (ref for ref in self._git.references.objects if ref.name.startswith(prefix))
        return {ref.name.removeprefix(prefix): str(ref.peel(pygit2.Commit).id) for ref in found}

    def resolve(self, revision):
        return str(self._commit(revision).id)

    def set_ref(self, ref, commit):
        self._git.references.create(ref, pygit2.Oid(hex=commit), force=True)

    def read_file(self, revision, name):
        tree = self._commit(revision).tree
        return tree[name].data.decode() if name in tree else None

    def is_ancestor(self, older, newer):
        return older == newer or self._git.descendant_of(newer, older)

    def commit(self, parent, files, message, author):
        """`files` maps names to text or bytes, or to None to delete. A script with `#!` is made executable."""
        index = pygit2.Index()
        if parent:
            index.read_tree(self._commit(parent).tree)
        for name, content in files.items():
            if content is None:
                index.remove(name)
                continue
            data = content.encode() if isinstance(content, str) else content
            mode = pygit2.enums.FileMode.BLOB_EXECUTABLE if data.startswith(b"#!") else pygit2.enums.FileMode.BLOB
            index.add(pygit2.IndexEntry(name, self._git.create_blob(data), mode))
        return self._write(index, [parent] if parent else [], message, author)

    def merge(self, base, head, message, author):
        """The merge commit, or None if the two conflict."""
        index = self._git.merge_commits(self._commit(base), self._commit(head))
        return None if index.conflicts else self._write(index, [base, head], message, author)

    def check_out(self, commit, folder):
        git(folder, "clone", "--quiet", "--template=", "--shared", "--no-checkout", self.folder, ".")
        git(folder, "checkout", "--quiet", "--detach", commit)

    def serve(self, request, rest):
        """Answer a smart HTTP request for `rest`, such as `info/refs`."""
        cgi = {
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
            "PATH_INFO": f"/{rest}",
            "QUERY_STRING": urlencode(request.query),
            "REQUEST_METHOD": request.method,
            "REMOTE_USER": "someone",
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], input=request.body, env=git_environment() | cgi, capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(int(headers.pop("Status", "200")[:3]), body, headers)

    def _commit(self, revision):
        return self._git.revparse_single(revision).peel(pygit2.Commit)

    def _write(self, index, parents, message, author):
        person = pygit2.Signature(author.title(), f"{author}@example.com")
        parents = [self._commit(parent).id for parent in parents]
        return str(self._git.create_commit(None, person, person, message + "\n", index.write_tree(self._git), parents))
