"""A real Gitea on loopback, with the accounts that the driver uses."""

from contextlib import contextmanager

import httpx

from scripts.programs import bin_folder, ensure
from tests.forges.records import BOT, OWNER, PERSON, READER, REVIEWER, STRANGER, TEAM
from tests.servers.process import LOOPBACK, accepts_connections, free_port, run_unprivileged, server_process, user_name

PASSWORD = "a-test-password"
READ_SCOPES = ["read:repository", "read:issue", "read:organization", "read:user"]
WRITE_SCOPES = ["write:repository", "write:issue", "read:organization", "read:user"]

APP_INI = """
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
GRACEFUL_HAMMER_TIME = 0s
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[actions]
ENABLED = true
[webhook]
ALLOWED_HOST_LIST = loopback
[queue]
TYPE = channel
BATCH_LENGTH = 1
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class Account:
    """Calls the API as one user, and raises on any error."""

    def __init__(self, url, name):
        self._client = httpx.Client(base_url=f"{url}/api/v1", auth=(name, PASSWORD), timeout=60, **LOOPBACK)
        self.name = name

    def __call__(self, method, path, json=None, **query):
        response = self._client.request(method, path, json=json, params=query)
        if response.is_error:
            raise httpx.HTTPStatusError(response.text, request=response.request, response=response)
        return response.json() if response.content else None

    def all(self, path, within=None, **query):
        found = []
        for page in range(1, 100):
            answer = self("GET", path, page=page, limit=50, **query)
            items = (answer[within] if within else answer) or []
            found += items
            if len(items) < 50:
                break
        return found

    def new_token(self, name, scopes):
        return self("POST", f"/users/{self.name}/tokens", {"name": name, "scopes": scopes})["sha1"]


@contextmanager
def gitea_server(folder):
    """Yields its URL."""
    ensure("gitea")
    port = free_port()
    folder.mkdir()
    (folder / "app.ini").write_text(APP_INI.format(user=user_name(), folder=folder, port=port))
    gitea = [bin_folder() / "gitea", "--work-path", folder, "--config", folder / "app.ini"]
    # Git starts it for each hook, and collecting garbage would be a third of that.
    env = {"HOME": str(folder), "GOGC": "off", "GOMEMLIMIT": "600MiB"}
    run_unprivileged([*gitea, "migrate"], env=env)
    admin = ["--username", PERSON, "--password", PASSWORD, "--email", f"{PERSON}@example.com", "--admin"]
    run_unprivileged([*gitea, "admin", "user", "create", *admin], env=env)
    with server_process([*gitea, "web"], ready=lambda: accepts_connections(port), env=env):
        url = f"http://127.0.0.1:{port}"
        _create_accounts(Account(url, PERSON))
        yield url


def _create_accounts(admin):
    for name in (BOT, READER, REVIEWER, STRANGER):
        user = {"username": name, "password": PASSWORD, "email": f"{name}@example.com", "must_change_password": False}
        admin("POST", "/admin/users", user)
    admin("POST", "/orgs", {"username": OWNER})
    # Gitea lists a repository's runs only for its owners.
    [owners] = admin("GET", f"/orgs/{OWNER}/teams")
    for member in (BOT, READER):
        admin("PUT", f"/teams/{owners['id']}/members/{member}")
    for name, access, member in [(TEAM, "write", REVIEWER), ("guests", "read", STRANGER)]:
        units = dict.fromkeys(("repo.code", "repo.issues", "repo.pulls", "repo.actions"), access)
        fields = {"name": name, "permission": access, "units_map": units, "includes_all_repositories": True}
        team = admin("POST", f"/orgs/{OWNER}/teams", fields)
        admin("PUT", f"/teams/{team['id']}/members/{member}")
