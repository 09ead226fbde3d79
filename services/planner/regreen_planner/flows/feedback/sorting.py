"""Sort a reviewer's remark with no model: clause by clause, and the most pressing one counts."""

# ruff: noqa: RUF001

import re
import unicodedata
from collections.abc import Iterable

from regreen_events.threads import Remark, RemarkKind
from regreen_planner.flows.feedback import cues
from regreen_planner.flows.feedback.record import Weight

MAX_CHARACTERS = 6000
MAX_CLAUSE = 400

_LABEL = re.compile(r"[\s*_\[]*(praise|note|fyi|thought|question|suggestion|todo|issue)\b[^:\n]{0,24}:")
_BY_LABEL = {
    "question": Weight.DECISION,
    "suggestion": Weight.SHOULD,
    "todo": Weight.SHOULD,
    "issue": Weight.MUST,
    "praise": Weight.IGNORE,
}
_NOT_SAID = re.compile(r"(?ms)<!--.*?-->|<details.*?</details>|^(`{3,}|~{3,}).*?(?:^\1|\Z)|^[ \t]*>[^\n]*|https?://\S+")
_CLAUSES = re.compile(
    r"(?<=\?)|[.!;,:](?=\s|$|[^\x00-\x7f])|(?<=[^\x00-\x7f])[!;,:]|[\n。—]| - |\b(?:but|however|though|although"
    r"|except)\b|但是?|不过|可是|只是"
)


def most_pressing(weights: Iterable[Weight]) -> Weight:
    return min(weights, key=list(Weight).index, default=Weight.IGNORE)


def _said(body: str) -> str:
    """Its author's own prose, in one spelling."""
    text = unicodedata.normalize("NFKC", body[:MAX_CHARACTERS]).replace("\r\n", "\n").replace("’", "'").lower()
    return re.sub(r"`[^`\n]*`", "x", _NOT_SAID.sub("", text)).replace("*", "").strip()


def is_small_talk(body: str) -> bool:
    """Nothing but kind words, which no model needs to read."""
    rest = cues.PLEASANT.sub("", " ".join(_clauses(_said(body))))
    rest = re.sub(r"\b(?:to me|here|work|job|you|all|very|really|this|it|a lot)\b|:\w+:|[了的啦啊]", "", rest)
    return "```" not in body and not any(character.isalpha() for character in rest)


def closes_the_matter(body: str) -> bool:
    """As the last word in a discussion."""
    text = _said(body)
    return bool(cues.WITHDRAWS.search(text) or cues.DONE.match(text)) and _of_text(text) is Weight.IGNORE


def weigh(remark: Remark) -> Weight:
    text = _said(remark.body)
    weight, is_soft = _of_text(text), bool(cues.SOFTENS.search(text))
    if weight is Weight.IGNORE and "```suggestion" in remark.body:
        return Weight.SHOULD
    if weight is Weight.IGNORE:
        is_harmless = (
            cues.PLEASANT.search(text) or cues.ALL_IS_WELL.search(text) or _LABEL.match(text) or closes_the_matter(text)
        )
        has_words = any(character.isalpha() for character in text)
        # People seldom write on a line, or ask for changes, and want nothing.
        if has_words and not is_harmless and (remark.kind is RemarkKind.INLINE or remark.asks_for_changes or is_soft):
            weight = Weight.SHOULD
    return Weight.MUST if weight is Weight.SHOULD and remark.asks_for_changes and not is_soft else weight


def _clauses(text: str) -> list[str]:
    """Less the words that say that nothing is wrong."""
    return [cues.ALL_IS_WELL.sub("", clause.strip()[:MAX_CLAUSE]).strip() for clause in _CLAUSES.split(text)]


def _of_text(text: str) -> Weight:
    clauses = _clauses(text)
    withdrawn = max((number for number, clause in enumerate(clauses) if cues.WITHDRAWS.search(clause)), default=None)
    if withdrawn is not None and not any(cues.INSISTS.search(clause) for clause in clauses):
        clauses = clauses[withdrawn + 1 :]
    if (label := _LABEL.match(text)) and label[1] == "praise":
        return Weight.IGNORE
    weights = [*map(_of_clause, clauses), _BY_LABEL.get(label[1] if label else "", Weight.IGNORE)]
    # A bare "why is this here?" beside "please remove it" has been answered by its own author.
    if not any(map(cues.OPEN_QUESTION.search, clauses)) and Weight.SHOULD in weights and not label:
        weights = [weight for weight in weights if weight is not Weight.DECISION]
    weight = most_pressing(weights)
    insists = any(cues.INSISTS.search(cues.SOFTENS.sub("", clause)) for clause in clauses)
    return Weight.SHOULD if weight is Weight.MUST and cues.SOFTENS.search(text) and not insists else weight


def _of_clause(clause: str) -> Weight:
    if cues.OPEN_QUESTION.search(clause):
        return Weight.DECISION
    if cues.INSISTS.search(cues.SOFTENS.sub("", clause)) or cues.DEFECT.search(clause):
        return Weight.MUST
    if cues.REQUEST.search(clause) or cues.ORDERS.match(clause):
        return Weight.SHOULD
    return Weight.DECISION if re.search(r"\w.*\?$|[吗呢]$|为什么|为啥", clause) else Weight.IGNORE
