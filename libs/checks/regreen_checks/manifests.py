"""Which files declare a project's packages, told by their paths."""

import re

REQUIREMENTS = re.compile(r"(?:requirements|constraints)[^/]*(?:/[^/]+)?\.(?:txt|in)$")
MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|composer\.json|pyproject\.toml|Cargo\.toml|Pipfile|setup\.(?:cfg|py)|go\.mod|Gemfile"
    r"|pom\.xml|[^/]*\.(?:gemspec|csproj|gradle|gradle\.kts)|Directory\.Packages\.props)$"
    rf"|{REQUIREMENTS.pattern}"
)
