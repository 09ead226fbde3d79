"""The words by which reviewers say things, in English and Chinese, for lower-case text."""

import re


def _any(english: str, chinese: str = "") -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})\b" + (f"|{chinese}" if chinese else ""), re.ASCII)


_HARM = (
    r"bugs?|errors?|issues?|problems?|regressions?|crash(?:es|ed|ing)?|leak(?:s|ed|ing)?|races?(?: conditions?)?"
    r"|deadlocks?|injections?|vulnerabilit(?:y|ies)|xss|csrf|overflows?|concerns?|blockers?|objections?|failures?"
    r"|changes?(?= needed| required)|typos?|warnings?|breaking changes?"
)
_HARM_ZH = "问题|错误|bug|漏洞|风险|异常|崩溃|泄[漏露]|注入|死锁|报错|意见|异议|隐患|毛病"
ALL_IS_WELL = _any(
    r"(?:no|zero|not an?|isn't an?|without|no longer|free of|(?:\w+n't|not|never) (?:see|find|spot|notice|hit"
    r"|have)(?: any)?)"
    rf"(?: [\w-]+){{0,2}}? (?:{_HARM})(?! (?:handl|check|messag|is |gets? |thrown|raised"
    rf"|returned))(?: or (?:\w+ )?(?:{_HARM}))?"
    r"|(?:thanks?(?: you)? for|good|nice|great|glad)(?: \w+){0,2}? (?:fix\w*|catch\w*|add\w*|remov\w*|handl\w*"
    r"|clean\w*|updat\w*)\b.*"
    r"|(?:this|that|it|which)(?: \w+ly| also)? (?:fixes|fixed|resolves|solves|prevents|closes)\b.*"
    r"|.*\b(?:is|are|was|has been) (?:now )?(?:fixed|gone|resolved|addressed)"
    r"|.*\bno longer (?:happens|occurs|reproduces)|no longer (?:crash|break|fail|leak|hang)\w*|(?:doesn't"
    r"|does not|won't|didn't) (?:crash|break|fail|leak)\w*"
    r"|(?:\w+n't|not) (?:see|find|spot) anything\b.*|nothing (?:\w+ )?(?:wrong|to \w+|needs?\b.*|blocking|missing"
    r"|broken)|no need to .*|(?:don't|not) (?:need"
    r"|have) to .*"
    r"|should be (?:fine|good|ok|okay|safe|enough|ready)|i must (?:say|admit)|please (?:merge|go ahead|ship)\w*",
    r"(?:没有?|未|无|不存在|不会)(?:发现|看到|看出|再|有)?(?:什么|任何|啥|明显的?|其[他它]"
    rf"|大)*[a-z\u4e00-\u9fff]{{0,3}}?(?:{_HARM_ZH})(?!处理|检查|提示|信息)"
    r"|(?:感谢|谢谢|多谢).*|.*已经?(?:修复|解决|改好|处理)|(?:修复|解决)了.*|(?:不需要|不用|无需|不必).*"
    r"|可以合[并入]?|不错|请合并",
)
DEFECT = _any(
    r"(?:sql|command|shell|code|header|template) injections?|injectable|xss|csrf|ssrf|rce|path traversal"
    r"|vulnerab\w+|insecure|exploit\w*"
    r"|security (?:hole|risk|issue|problem|bug|flaw)|(?:hard-?coded|plain-?text|logs? the"
    r"|exposes?(?: the)?) (?:\w+ )?(?:password|secret|token|key|credential)s?"
    r"|bugs?|buggy|broken|breaks?|crash(?:es|ed)?|panics?|segfaults?|regressions?|wrong|incorrect(?:ly)?"
    r"|corrupts?|data loss|los(?:es?|ing|t) (?:\w+ )?data|backwards(?!.compat)"
    r"|leak(?:s|ed|ing)?|race(?: condition)?|deadlocks?|overflows?|off.by.one|out of (?:bounds|range)"
    r"|infinite loop|hangs?"
    r"|null pointer|nil pointer|npe|divi\w+ by zero|use.after.free|not thread.safe|unsafe|blows? up|inverted|swapped"
    r"|(?:will|would|can|could|may|might) (?:\w+ )?(?:fail|throw|raise|lose|overwrite)|fails|failing|throws|raises"
    r"|(?:\w+n't|not) (?:work|compile|build)|never (?:closed|released|awaited|called|checked|returns|ends|terminates)",
    r"注入|漏洞|安全(?:问题|隐患|风险)|越权|明文|泄[漏露]|崩溃|死锁|死循环|竞态|空指针|越界|溢出|除以?[零0]"
    r"|数据丢失|丢数据|线程不安全|不是线程安全"
    r"|有(?:个|一个)?\s*bug|(?:(?<!拼)写|算|搞|用|弄)[错反]|不对|不正确|有误|是错的|逻辑错误|会(?:导致|出问题|丢"
    r"|报错|抛"
    r"|失败|出错"
    r"|挂|崩)|(?:编译|测试)(?:不通?过|失败|挂)|跑不[起通]",
)
INSISTS = _any(
    r"must(?:n't)?|ha(?:s|ve) to be|needs? (?:to be )?fix\w*|block(?:er|ing)|critical|showstopper|unacceptable|p0"
    r"|(?:can't|cannot|do not|don't|won't) (?:be )?(?:merge|approve|ship)d?|before (?:we |this "
    r"|it )?(?:can )?(?:be |is )?(?:merg|ship|land)\w+",
    r"必须|务必|一定要|不能合[并入]|严重|阻塞合并|合[并入]之?前|才能合|绝对不",
)
OPEN_QUESTION = _any(
    r"(?:should|shall) (?:we|this|it|these|that)|do we (?:really |even |still )?(?:want|need)"
    r"|what do you\w* think|wdyt|thoughts"
    r"|not (?:sure|convinced)|unsure|i wonder|wondering|discuss\w*|trade-?offs?|decid\w+|decision|up to (?:you"
    r"|the)|your call"
    r"|alternatively|either .+ or|either way|weigh in|pros and cons|torn|opinions?|(?:check|confirm|ask"
    r"|sync) with|sign-?off"
    r"|intentional|rethink",
    r"要不要|是否(?:应该|需要|要|有必要)|该不该|有必要|还是.*[?好]|讨论|商量|决定|拍板|权衡|取舍|不太?确定|拿不准"
    r"|(?:你|大家|你们)(?:觉得|怎么看)|确认一下|有意为之|故意",
)
REQUEST = _any(
    r"please|pls|(?:could|can|would|will) (?:you|we)|mind \w+ing|should(?:n't)?|ought|consider|suggest\w*"
    r"|recommend\w*|prefer\w*|let's"
    r"|(?:would|might|could|'d) be (?:\w+ )?(?:better|nicer?|good|cleaner|clearer|simpler|great)|(?:could"
    r"|can) (?:be|use|just|also|go)|i'd|i would"
    r"|maybe|perhaps|how about|what about|why not|instead|rather than|needs?|missing|lacks?|forgot|typos?"
    r"|misspel\w+|unused|unnecessary|redundant"
    r"|duplicate[ds]?|dead code|magic numbers?|confusing|misleading|unclear|outdated|out of date|deprecated"
    r"|leftover|hard to"
    r"|too \w+|worth \w+ing|no (?:\w+ )?(?:tests?|docs?|docstring|handling|validation)",
    r"请|麻烦|建议|最好|应该|应当|需要|可以|能不能|能否|可不可以|不如|考虑|推荐|记得|别忘|改[成为一下]|换成"
    r"|删[掉除]|去掉|加[上个一]|补[充上个一]|缺少|漏了"
    r"|拼写|错别字|多余|冗余|重复|没用到|未使用|魔法数|太[长多复深]|不够|不清[楚晰]|抽[成取出]|提取|统一|优化|一下吧",
)
ORDERS = re.compile(
    r"(?:(?:just|also|and|then|so) )*(?:add|remove|rename|use|move|drop|delete|extract|replace|avoid|make|change"
    r"|update|fix|keep|put|split|"
    r"wrap|handle|check|return|document|simplify|inline|revert|sort|validate|escape|call|pass|mention|log|don't"
    r"|do not)\b(?! up the| sense)"
)
SOFTENS = _any(
    r"nits?|nitpick\w*|minor|optional\w*|non-?blocking|not (?:a )?block\w+|cosmetic|tiny|if you (?:want|like"
    r"|have time)",
    r"小建议|小问题|非阻塞|不阻塞|可选|不强求|有空",
)
WITHDRAWS = _any(
    r"never ?mind|nvm|disregard|ignore (?:me|this|that|my \w+)|my (?:bad|mistake)|i was wrong|i misread|(?:fine"
    r"|ok|okay) as(?: it)? is|leave (?:it|this)(?: as is)?"
    r"|(?:follow-?up|separate|later|another|future) pr|out of scope|no action",
    r"算了|忽略(?:这|我|上)|当我没说|我?看错了|保持(?:现状|原样)|不用改|下个\s*pr|以后再|后续再",
)
DONE = re.compile(
    r"(?:done|fixed|addressed|resolved|updated|changed|renamed|removed"
    r"|added)\b(?: in \w+)?[\s,.!]*(?:thanks?\b.*)?$|已(?:经)?(?:修改|修复|改|处理)|改好了"
)
PLEASANT = _any(
    r"lgtm|sgtm|looks? (?:\w+ )?(?:good|great|fine|right|correct)|nice\w*|great|good|thanks?|thx|love|neat|clean"
    r"|clever|awesome|perfect|well done"
    r"|ship it|approv\w+|agreed?|makes sense|ok|okay|cool|til|fyi|got it|i see|(?:see|left|few|some"
    r"|my) (?:\w+ ){0,2}comments?|comments? (?:inline|below)",
    r"不错|很好|挺好|赞|棒|辛苦|感谢|谢谢|同意|好的|收到|明白|了解|学到|漂亮|优雅|通过|见(?:行内)?评论",
)
