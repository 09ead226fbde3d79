"""PHP, with Composer, PHPUnit and the usual checkers."""

from regreen_logs.diagnosis import Category
from regreen_logs.signs import LINE, MESSAGE, PATH, fault, path_ending, verdict
from regreen_tools.tool import Tool

TOOL = Tool(
    name="php",
    category=None,
    command=r"composer|phpunit|phpstan|psalm|phpcs|php-cs-fixer",
    signs=(
        fault(
            r"^\d+\) (?P<test>[\w\\]+::\w+.*)",
            Category.TEST,
            weight=0.94,
            below=(rf"^{MESSAGE}", rf"^{path_ending('php')}:{LINE}$"),
            until=r"^\d+\) |^(?:FAILURES|ERRORS)!|^--$",
        ),
        verdict(r"^Tests: \d+, Assertions: \d+,.* (?:Errors|Failures): \d", Category.TEST, weight=0.55),
        fault(
            r"^FAIL (?P<test>.+) \[(?P<path>\S+\.phpt)\]",
            Category.TEST,
            weight=0.9,
            since=r"^=+DIFF=+$|^(?:PASS|SKIP|TEST) ",
        ),
        fault(rf"^(?:PHP )?Parse error: +(?P<message>.+) in {PATH} on line {LINE}", Category.COMPILE, weight=0.92),
        fault(rf"^(?:PHP )?Fatal error: +(?P<message>.+) in {PATH}(?: on line |:){LINE}", weight=0.8),
        fault(
            rf"^ *{LINE} \| ERROR +\| (?:\[.\] )?{MESSAGE}", Category.LINT, weight=0.93, above=(r"^FILE: (?P<path>.+)",)
        ),
        fault(
            rf"^ERROR: (?P<code>[A-Z]\w+) - {path_ending('php')}:{LINE}:\d+ - {MESSAGE}", Category.TYPES, weight=0.93
        ),
        fault(r"^ +Line +(?P<path>\S+\.php)", Category.TYPES, below=(rf"^ +:?{LINE} +{MESSAGE}",), until="^$"),
        fault(r"^ +\d+\) (?P<path>\S+\.php)(?: \((?P<code>.+)\))?$", Category.FORMAT, weight=0.93),
        verdict(
            r"^Your requirements could not be resolved|^Your lock file does not contain a compatible",
            Category.DEPENDENCY,
            weight=0.92,
            until=r"^\S",
        ),
        verdict(r"^\W*The lock file is not up to date with", Category.LOCKFILE, weight=0.85),
    ),
    cues=("test::", "case::", "  Line "),
    tests_run=(
        r"^OK \((?P<ran>\d+) tests?, \d+ assertions?\)",
        r"^Tests: (?P<ran>\d+), Assertions: (?:.*Skipped: (?P<skipped>\d+))?",
    ),
)
