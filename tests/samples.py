"""Small sources that real tools accept or reject."""

CLEAN = "def double(number):\n    return number * 2\n"
UNFORMATTED = "def double( number ):\n    return number*2\n"
UNUSED_IMPORT = f"import os\n\n\n{CLEAN}"
UNDEFINED_NAME = "def double(number):\n    return numbr * 2\n"
RUFF_SETTINGS = {"ruff.toml": '[lint]\nselect = ["F"]\n'}

NO_REVERTS = {".regreen.yml": "reverts: false\n"}

LOGIC_BUG = "def double(number):\n    return number + 2\n"
TEST_OF_DOUBLE = "from maths import double\n\n\ndef test_double():\n    assert double(3) == 6\n"

FORMAT = "ruff format --check ."
LINT = "ruff check ."
# Loading the plugins of our own environment would double the time of each run.
TEST = "python -m pytest -q --disable-plugin-autoload"

NETWORK_ERROR = "curl: (6) Could not resolve host: downloads.acme.internal\n"
# In two parts, so that no secret scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
