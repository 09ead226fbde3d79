"""Marks that say beside which forges a story's `regreen` runs.

A story on real Gitea costs three times as much, so it is kept for each flow's main path and for Gitea's own ways.
"""

import pytest

HOSTS = ["github", "gitlab", "gitea"]

everywhere = pytest.mark.parametrize("regreen", HOSTS, indirect=True)
on_doubles = pytest.mark.parametrize("regreen", HOSTS[:2], indirect=True)
on_github = pytest.mark.parametrize("regreen", HOSTS[:1], indirect=True)
