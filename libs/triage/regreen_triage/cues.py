"""What is known before any issue is labelled: turns of phrase, in English and Chinese, and what each speaks for.

The weights are set by hand, and add up like log-odds. A cue counts once, however often it occurs.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from regreen_config.flows.triage import Kind
from regreen_logs.patterns import PatternSet
from regreen_triage.arrays import Floats
from regreen_triage.text import Text, without_comments

BUG, FEATURE, QUESTION, DOCUMENTATION = KINDS = tuple(Kind)


@dataclass(frozen=True)
class Cue:
    kind: Kind
    in_title: float
    in_body: float
    english: str
    """Matched as whole words."""
    chinese: str = ""
    anywhere: str = ""

    @property
    def pattern(self) -> str:
        words = rf"\b(?:{self.english})\b" if self.english else ""
        return "(?im)" + "|".join(filter(None, (words, self.chinese, self.anywhere)))


def _tagged(kind: Kind, names: str, chinese: str) -> Cue:
    """The author says it outright: `[Bug] ...`, `feat(cli): ...` or `【建议】...`."""
    name = f"(?:{names}|{chinese})"
    tag = rf"^\W{{0,4}}{name}(?:\([^)]*\))?\s*(?:[:|]|- )|[\[【(](?:\w+ )?{name}[\]】)]|^{name}$"
    return Cue(kind, 4.0, 0, "", anywhere=tag)


_WORDING = (
    _tagged(BUG, "bug(?: report)?|bugfix|fix|crash|regression|defect", "缺陷|故障|错误报告|bug ?反馈"),
    _tagged(
        FEATURE,
        "feat|feature(?:[ -]request)?|fr|enhancement|proposal|suggestion|idea|rfc|rfe|request",
        "(?:功能|特性)?(?:建议|请求|需求)|新功能|新特性|功能|提案",
    ),
    _tagged(QUESTION, "q|question|help(?: needed)?|support|usage", "提问|求助|咨询|请教|疑问|使用问题"),
    _tagged(DOCUMENTATION, "docs?|documentation|readme|typo", "文档(?:问题|建议|反馈)?"),
    Cue(
        BUG,
        1.8,
        0.9,
        r"crash\w*|segfaults?|segmentation fault|sigsegv|sigabrt|panic(?:s|ked)?|core dump\w*|abort(?:s|ed)?",
        "崩溃|闪退|段错误|宕机|挂掉|挂了",
    ),
    Cue(
        BUG,
        1.6,
        0.7,
        "hangs?|freez(?:es?|ing)|frozen|deadlocks?|leaks?|leaking|overflows?|race|infinite loop|corrupt(?:s|ed|ion)?",
        "卡死|卡住|死锁|泄漏|溢出|死循环|无响应|损坏|越界",
    ),
    Cue(
        BUG,
        1.1,
        0.5,
        r"\w*errors?|\w*exceptions?|fail(?:s|ed|ing|ures?)?|throws?|raises|assert\w*",
        "报错|错误|异常|失败|出错|抛出",
    ),
    Cue(
        BUG,
        1.5,
        0.6,
        r"broken?|breaks|wrong(?:ly)?|incorrect(?:ly)?|unexpected(?:ly)?|inconsistent|mismatch\w*|garbled|misaligned"
        r"|flicker\w*|glitch\w*|disappears?|lost|blank|cut off|overlap\w*|ignore[sd]|twice|invalid|bad",
        "不正确|不对|有误|乱码|错位|错乱|不一致|丢失|消失|白屏|黑屏|空白|闪烁|遮挡|重叠|被忽略|两次|不正常|算错",
    ),
    Cue(
        BUG,
        1.2,
        0.5,
        "(?:does|do|is|are|did)(?:n.?t| not)|won.?t|not (?:work|show|load|updat|render|respond)(?:s|e|ed|ing)?|never"
        "|nothing happens",
        "不生效|[无失]效|[没未]有?生效|不起作用|不工作|没有?反应|不显示|不更新|打不开|不了|不上|不出",
    ),
    Cue(BUG, 0.7, 0.2, "can.?t|cannot|can not|unable to|could(?:n.?t| not)", "无法|不能"),
    Cue(
        BUG,
        1.8,
        1.0,
        r"regress\w+|no longer|stopped working|used to work|worked (?:fine )?(?:in|with|before|on)"
        r"|(?:after|since) (?:upgrad|updat)\w+",
        "(?:升级|更新).{0,12}后|(?:之前|以前|旧版|上个?一?版).{0,10}(?:正常|可以|没问题|好的)|回归",
    ),
    Cue(BUG, 1.2, 0.4, "bugs?|fix(?:es)?|flaky|intermittent(?:ly)?", "修复|缺陷|偶现|偶发"),
    Cue(BUG, 0.5, 0.8, r"repro(?:duc\w+)?|expected|actual(?:ly)?", "[复重必]现|预期|期望结果|实际"),
    Cue(
        FEATURE,
        3.5,
        1.2,
        "",
        "(?:^|[:\\]】,。] ?)(?:请|能)?(?:增加|添加|新增|支持|提供|允许|实现|引入|加入|开放)",
        r"(?:^|[:\].] ?)(?:please )?(?:add|support|allow|provide|implement|introduce|expose|enable|offer|let)\b",
    ),
    Cue(
        FEATURE,
        2.0,
        0.5,
        "",
        "优化|改进|改善|重构|增强|简化|移除|废弃|迁移到|改为|改成",
        r"(?:^|[:\].] ?)(?:make|improve|use|remove|replace|refactor|deprecate|extend|update|upgrade|move|show|drop"
        r"|optimi[sz]e|speed up|consider|switch|rename|reduce|simplify|create|include|better|new|explore)\b",
    ),
    Cue(
        FEATURE,
        3.0,
        3.0,
        r"(?:would|could|will|d) be (?:\w+ ){0,2}(?:nice|great|good|useful|helpful|cool|handy|convenient|better"
        r"|awesome)|nice to have|would love|i wish|please (?:add|consider|support|provide)|feature request"
        r"|(?:like|want) to (?:see|have|be able|request|propose|suggest)|(?:could|can) (?:you|we) (?:add|have|get)",
        "(?:希望|期待|建议|能否|能不能|可否|是否可以|可不可以|考虑).{0,20}(?:增加|添加|新增|支持|提供|加|改|开放|允许)"
        "|希望(?:能|可以|有)|就好了|会更?很?(?:方便|有用|好)",
    ),
    Cue(
        FEATURE,
        2.0,
        1.0,
        r"propos\w+|suggest(?:ion)?|we (?:should|could|need)|enhancement|improvements?|use cases?|any plans?",
        "建议|提议|需求|使用场景|有没?有?计划|希望",
    ),
    Cue(
        FEATURE,
        2.0,
        0.8,
        "support for|(?:option|ability|setting|flag) (?:to|for)|configurable|customi[sz]able|there is no way"
        "|there.s no way|currently|new (?:feature|option|api|command)|support$",
        "自定义|可配置|选项|目前只|现在只|目前没有|新功能|的支持|功能$",
    ),
    Cue(
        QUESTION,
        2.6,
        1.4,
        r"how (?:to|do|does|can|could|should|would|is|are|i)|(?:best|right|correct|recommended|proper) way",
        "如何|怎么|怎样|咋|最佳实践|正确(?:方式|姿势|做法)",
    ),
    Cue(
        QUESTION,
        1.7,
        0.9,
        r"(?:what|where|which|why|when) (?:is|are|does|do|did|should|can|would)|what.s|difference between|^why",
        "为什么|为何|为啥|是什么|什么是|什么意思|哪里|在哪|哪个|区别|什么时候|什么原因",
    ),
    Cue(
        QUESTION,
        1.2,
        0.7,
        "is (?:it|this|that) (?:possible|normal|expected|safe|supported)|is there (?:a|an|any)|(?:can|should|do) i",
        "是否|有没有|能不能|可以.{0,20}吗|有办法|是不是",
    ),
    Cue(QUESTION, 1.3, 0.5, "", "[吗呢]", r"\?(?:\s|$|[^\x00-\x7f])"),
    Cue(
        QUESTION,
        1.8,
        1.3,
        "questions?|wondering|(?:don.?t|do not|can.?t) (?:understand|know|figure)|confus(?:ed|ion)|explain|clarify"
        "|(?:like|want) to (?:know|understand|ask)",
        "请问|请教|想问|咨询|疑问|不太?(?:明白|理解|清楚|懂)|想(?:知道|了解)|问一下",
    ),
    Cue(
        QUESTION,
        1.4,
        1.2,
        "help me|(?:please|pls|any|need|some) (?:help|advice|ideas?|pointers|guidance)|help please|any(?:one|body)"
        "|someone|in advance|doing (?:something )?wrong|missing something|new to|beginner|newbie",
        "求助|求解|帮忙|大佬|大神|新手|小白|指点|指教|解答|有人",
    ),
    Cue(
        QUESTION, 0.3, 0.5, "(?:i am|i.?m|was|been) (?:trying|using)|i (?:have )?tried|i want to", "我想|我在|试过|尝试"
    ),
    Cue(QUESTION, 0.3, 0.3, "thanks|thank you|hello|hi", "谢谢|感谢|[你您]好"),
    Cue(
        DOCUMENTATION,
        5.5,
        1.5,
        r"docs?|documentation|(?:un)?documented|readme|docstrings?|javadoc|changelog|tutorial|guide|wiki|man ?page"
        r"|quick ?start|api reference|^document",
        "文档|教程|手册|指南|说明书|使用说明|注释|更新日志|快速开始",
    ),
    Cue(
        DOCUMENTATION,
        4.0,
        2.0,
        r"typos?|misspel\w+|spelling|grammar|wording|(?:dead|broken) links?|links? (?:\w+ ){0,5}(?:dead|broken|404)",
        "错别字|错字|拼写|笔误|死链|链接.{0,6}(?:失效|404|打不开)|措辞|语病",
    ),
    Cue(
        DOCUMENTATION,
        2.5,
        2.5,
        r"(?:docs?|documentation|readme|guide|page|section|tutorial) (?:\w+ ){0,3}(?:outdated|out of date|unclear"
        r"|misleading|mentions?|still|missing|should)|not (?:documented|mentioned|explained)|outdated|out of date",
        "(?:文档|教程|手册|指南|readme).{0,14}(?:过时|过期|缺少|没有?[写提说]|不清楚|有误|补充|不符|还是|仍)"
        "|(?:补充|完善|更新|翻译).{0,10}(?:文档|说明|示例)",
    ),
)
# The headings and fields of the form that the author chose.
_FORMS = (
    Cue(
        BUG,
        0,
        1.0,
        "steps to reproduce|to reproduce|repro(?:duction)? steps|describe the bug|(?:expected|actual) (?:behaviou?r"
        "|results?)|what happened",
        "[复重]现步骤|(?:预期|期望|实际)的?(?:行为|结果|表现)|(?:bug|错误|缺陷) ?描述",
    ),
    Cue(BUG, 0, 0.5, "", anywhere=r"^Traceback \(most|^\s+at \S+.*:\d+|^panic: |^#\d+ +0x"),
    Cue(
        FEATURE,
        0,
        2.5,
        "describe the (?:feature|solution)|proposed solution|alternatives (?:you.ve )?considered|motivation"
        "|feature (?:description|request related)",
        "(?:功能|需求|特性)描述|[期希]望的(?:解决)?方案|[替备][代选]方案",
    ),
)
CUES = (*_WORDING, *_FORMS)
# Most issues are bugs, and few are about the docs.
_BASE = {BUG: 0.4, FEATURE: 0.0, QUESTION: -0.2, DOCUMENTATION: -3.0}
# A long body has some of every kind's words. Its opening says what the author wants.
_OPENING = 1500


@cache
def _matcher(cues: tuple[Cue, ...]) -> PatternSet:
    return PatternSet((cue.pattern for cue in cues), as_bytes=False)


def cues_in(text: Text) -> Floats:
    """For each cue whether the title has it, then for each whether the body has."""
    found = np.zeros((2, len(CUES)), np.float32)
    found[0, _matcher(_WORDING).found_in(text.title.encode())] = 1
    found[1, _matcher(_WORDING).found_in(text.prose[:_OPENING].encode())] = 1
    found[1, len(_WORDING) :][_matcher(_FORMS).found_in(without_comments(text.body).encode())] = 1
    return found.ravel()


def prior(cues: Floats) -> Floats:
    """The log-odds of each kind, for each row of `cues_in`."""
    speaks_for = np.array([[cue.kind is kind for kind in KINDS] for cue in CUES] * 2)
    weights = np.array([cue.in_title for cue in CUES] + [cue.in_body for cue in CUES])
    odds: Floats = (cues * weights) @ speaks_for + [_BASE[kind] for kind in KINDS]
    return odds
