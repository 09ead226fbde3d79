"""Tell the reports that only a person may handle. A false alarm costs a look, and a miss costs much more."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import re2  # type: ignore[import-untyped]

from regreen_events.flows.triage import Concern
from regreen_triage.labels import concern_of_labels
from regreen_triage.text import Text, without_comments

_ANYWHERE = {
    Concern.SECURITY: (
        r"\b(?:vulnerab(?:le|ility|ilities)|exploit(?:s|able|ed)?|attackers?|xss|ssrf|xxe|rce|idor|redos|zip ?slip"
        r"|0-?day|zero-day|backdoor|cross-site (?:scripting|request)|csrf attack|open redirect|prototype pollution"
        r"|csrf (?:in|on|via)|(?:heap|stack|global)[ -](?:based )?buffer[ -]overflow|use-after-free"
        r"|(?:sql|command|shell|code|template|ldap|header|html|script) injections?|(?:path|directory) traversal"
        r"|(?:remote|arbitrary) (?:code|command) execution|(?:execute|run|read|write)s? arbitrary"
        r"|privilege escalation|escalate privileges|sandbox escape|account takeover|denial.of.service"
        r"|(?:auth\w*|login|2fa|mfa|permission|access control)(?: check)? (?:can be )?bypass\w*"
        r"|bypass\w* (?:the )?(?:auth\w*|login|2fa|mfa|permissions?|access control)"
        r"|security (?:issue|bug|hole|flaw|risk|report|problem|advisory)|responsible disclosure"
        r"|(?:leak|expos)\w* (?:\w+ ){0,3}(?:passwords?|credentials|secrets|(?:api|private|secret) keys?"
        r"|(?:access|session|auth|api) tokens?|personal data)"
        r"|(?:passwords?|credentials|secrets?|(?:api|private) keys?|tokens?) (?:\w+ ){0,3}"
        r"(?:leak\w*|exposed|in (?:plain|clear) ?text)"
        r"|(?:anyone|any user|(?:unauthenticated|anonymous) \w+) can (?:read|delete|download|see|view|log ?in as|reset)"
        r" (?:\w+ ){0,2}(?:other|another|private|admin\w*|any|every))\b"
        "|漏洞|越权|提权|(?:sql|命令|代码|模板) ?注入|注入攻击|跨站(?:脚本|请求)"
        "|(?:远程|任意)(?:代码|命令)执行|任意文件"
        "|(?:目录|路径)穿越|未授权访问"
        "|绕过.{0,4}(?:认证|鉴权|登录|权限)|攻击者|安全(?:隐患|风险)|拒绝服务|后门"
        "|(?:密码|密钥|令牌|凭[证据]|隐私|敏感信息).{0,6}(?:泄[露漏]|明文)"
        "|泄[露漏].{0,6}(?:密码|密钥|令牌|隐私)"
    ),
    Concern.LEGAL: (
        r"\b(?:dmca|cease.and.desist|takedown (?:notice|request)|legal (?:action|notice|counsel)|lawsuit|attorneys?"
        r"|lawyers?|infring\w+|plagiari\w+|(?:licen[sc]e|[al]?gpl|copyright|trademark|patent|gdpr) violations?"
        r"|violat\w+ (?:\w+ ){0,4}(?:licen[sc]e|[al]?gpl\w*|copyright|trademark|patent|gdpr)"
        r"|gdpr (?:\w+ )?request|right to (?:erasure|be forgotten)|(?:delete|remove|erase) my personal"
        r"|(?:my|our) (?:copyrighted|(?:registered )?trademark))\b"
        "|侵权|侵犯|律师|起诉|抄袭|法律(?:责任|行动|途径)|违反.{0,10}(?:许可|开源协议|gpl)|删除我的个人"
    ),
}
_IN_TITLE = {
    Concern.SECURITY: r"\b(?:cve-\d|ghsa-)|^\W*security\s*[:\]]|^\W*安全(?:问题)?\s*[:\]】]",
    Concern.LEGAL: r"^\W*legal\s*[:\]]",
}

# Moving to a dependency's release that mends a published advisory is a chore, and discloses nothing.
_UPGRADE = r"^(?:\S+: )?(?:upgrade|update|bump|升级).*\d\.\d"
_PUBLISHED = r"\b(?:cves?|ghsa)\b"

_IN_GENERAL = (
    r"(?:security )?vulnerab\w+|security (?:issue|bug|problem|report|risk|advisor)\w*|(?:安全)?漏洞|安全(?:隐患|风险)"
)
# These come with every issue of some projects: npm's tally, lscpu's list, and a template's warning.
_ROUTINE = (
    r"(?m)found 0 vulnerabilities|^(?:found )?\d+ (?:\w+ severity vulnerabilit\w+|vulnerabilities \(\d+ \w+[,)])"
    r"|^vulnerability [\w ]+:\s+(?:not affected|mitigation|vulnerable|unknown|kvm|processor vulnerable).*"
    r"|(?:(?:do not|don.t|never) (?:publicly )?(?:report|disclose|post|file|submit)|(?:\bnot|n.t) a"
    r"|^\W*(?:for|to report)"
    r"|if you(?:.ve| have| think you have| believe you have)? (?:found|find|discover\w*|are reporting|want to report))"
    rf" (?:an? |any |potential )*(?:{_IN_GENERAL})"
    rf"|(?:请勿|不要)[^。\n]{{0,10}}(?:报告|提交|披露)(?:{_IN_GENERAL})|如果?[您你]?发现了?(?:{_IN_GENERAL})"
)
_HEADING = r"(?m)^ *(?:#{1,6} |\*\*).*"


@cache
def _pattern(source: str) -> Any:
    return re2.compile(f"(?i){source}")


def concern_of(text: Text, labels: Iterable[str] = ()) -> Concern | None:
    if labelled := concern_of_labels(labels):
        return labelled
    # A template's heading may speak of vulnerabilities, but only an author's names the attack.
    headings = _pattern(_IN_GENERAL).sub(" ", "\n".join(_pattern(_HEADING).findall(without_comments(text.body))))
    written = f"{text.title}\n{_pattern(_ROUTINE).sub(' ', text.written)}\n{headings}"
    is_chore = _pattern(_UPGRADE).search(text.title) and _pattern(_PUBLISHED).search(written)
    for concern in [Concern.LEGAL] if is_chore else Concern:
        if _pattern(_ANYWHERE[concern]).search(written) or _pattern(_IN_TITLE[concern]).search(text.title):
            return concern
    return None
