"""What a bug report lacks. A needless question annoys more than a missing one, so any sign of a detail counts."""

import re

from regreen_events.flows.triage import Detail
from regreen_triage.text import Text, without_comments

_SIGNS = {
    Detail.STEPS: re.compile(
        r"(?im)^\s{0,8}(?:\d[.)、](?!\d)|\$ )|`|https?://|\b(?:when(?:ever)?|after|while|if|steps?|repro\w*"
        r"|click\w*|press\w*"
        r"|run(?:ning)?|ran|call(?:ing|ed)?|open(?:ing|ed)?)\b|步骤|[复重]现|点击|执行|运行|调用|打开|输入|[时后]"
    ),
    Detail.OUTCOME: re.compile(
        r"(?i)```|error|exception|\b(?:expect\w*|actual\w*|instead|should|but|traceback|got|gets?|gives?|shows?"
        r"|returns?|prints?|says|crash\w*|freez\w+|hangs?)\b|[预期]期|期望|实际|应该|应当|但|却|报错|提示|显示|返回|崩溃|闪退"
    ),
    Detail.VERSION: re.compile(
        r"(?i)\d\.\d|\bv\d|\b(?=[a-f]{0,39}\d)[0-9a-f]{7,40}\b|\b(?:latest|nightly|main|master|(?:version|build):? \d)"
        r"|最新|版本.{0,3}\d"
    ),
}
# Whoever has written this much has told what they did and saw, in whatever words or language.
_THOROUGH = 400
_LITERATE = re.compile(r"(?i)\b(?:the|it|not|with|when|and|this)\b|[\u4e00-\u9fff]")


def lacking(text: Text) -> tuple[Detail, ...]:
    """A template's headings show nothing, since they are there when nothing stands under them."""
    written = f"{text.title}\n{text.written}"
    beyond_us = len(text.prose) > _THOROUGH or (len(text.prose) > 100 and not _LITERATE.search(text.prose))
    given = {Detail.STEPS, Detail.OUTCOME} if beyond_us else {Detail.OUTCOME} if text.has_picture else set()
    given |= {detail for detail, sign in _SIGNS.items() if sign.search(written)}
    if not text.written:
        given.discard(Detail.STEPS)
    # A version may stand in a table or on a line in bold, as headings do.
    if re.search(r"\d\.\d+\.\d", without_comments(text.body)):
        given.add(Detail.VERSION)
    return tuple(detail for detail in Detail if detail not in given)
