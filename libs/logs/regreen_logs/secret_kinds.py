"""What secrets look like. Where a pattern has a group, the group is the secret; otherwise the whole match is."""

import re
from collections.abc import Callable
from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    pattern: str
    is_secret: Callable[[bytes], bool] = bool


_STAND_IN = re.compile(
    rb"[$%<{(\[*@#\\]|.*(?:\$\{|\$\(|\{\{|\*\*\*|\.\.\.|\[redacted)|x+$|(?:true|false|null|none|nil|undefined)$"
    rb"|(?:your|my|example|dummy|fake|test|placeholder)[_-]?(?:api|access)?[_-]?(?:token|key|secret|password)",
    re.IGNORECASE,
)
_CODE = re.compile(
    rb"[A-Za-z_][\w.]*(?:[(\[].*|::.*|<\w+[,>].*)$"  # a call, an index or a type
    rb"|[A-Za-z_]+\d{0,3}(?:[?!]?\.[A-Za-z_]+\d{0,3})+!?$"  # an attribute
    rb"|_*[A-Z]+\d{0,3}(?:_[A-Z]*\d{0,3})+$"  # a constant
    rb"|(?:~|\.{0,2})(?:/[a-z.][\w.-]*)+/?$|\w+://|[\^~<>=v]*\d+\.\d"  # a path, an address or a version
)
_WORDS = re.compile(rb"[\W_]*+(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+)(?:8|16|32|64|128|256|512|\d(?=[\W_]))?[\W_]*+)+")


def _is_given(value: bytes) -> bool:
    """Not a variable's name, a mask or an example that stands in for the value."""
    return not _STAND_IN.match(value[:200])


def _is_literal(value: bytes) -> bool:
    return _is_given(value) and not _CODE.match(value[:200])


def _is_random(value: bytes) -> bool:
    """Ordinary code gives names such as `token` values too, but those are words or expressions."""
    return _is_literal(value) and not value.isdigit() and not _WORDS.fullmatch(value[:200])


_NAME = r"(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private|signing|encryption|master)[_-]?key)"
_VALUE = r"[^\s\"'`,;&\\)}]"
_BASE64 = r"[A-Za-z0-9+/]"

KINDS = (
    Kind("GitHub token", r"gh[pousr]_[A-Za-z0-9]{30,}[\w.-]*\w|gh[pousr]_[A-Za-z0-9]{30,}"),
    Kind("GitHub fine-grained token", r"github_pat_\w{30,}"),
    Kind("GitLab token", r"gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct|wt)-[\w-]{19,}(?:\.[\w-]+)*"),
    Kind("GitLab runner registration", r"GR1348941[\w-]{20,}"),
    Kind("AWS key id", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b"),
    Kind("Google API key", r"AIza[\w-]{35,}"),
    Kind("Google OAuth token", r"ya29\.[\w.-]{20,}"),
    Kind("Google client secret", r"GOCSPX-[\w-]{20,}"),
    Kind("Azure key", rf"(?:AccountKey|SharedAccessKey)=({_BASE64}{{30,}}=*)"),
    Kind("Azure client secret", r"[\w~.]{3}\dQ~[\w~.-]{31,}"),
    Kind("Slack token", r"(?:xox[abeoprs]|xapp)-\d[\w-]{10,}"),
    Kind("Slack webhook", r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})"),
    Kind("Discord webhook", r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})"),
    Kind("Teams webhook", r"webhook\.office\.com/webhookb2/([\w@/-]{30,})"),
    Kind("Telegram bot token", r"\d{8,10}:AA[\w-]{32,}"),
    Kind("Stripe key", r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/=]{24,}"),
    Kind("OpenAI or Anthropic key", r"\bsk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{32,})"),
    Kind("Hugging Face token", r"\bhf_[A-Za-z0-9]{30,}"),
    Kind("Groq key", r"\bgsk_[A-Za-z0-9]{40,}"),
    Kind("npm token", r"npm_[A-Za-z0-9]{36,}"),
    Kind("npmrc credentials", rf"\b_(?:authToken|auth|password)=\"?({_VALUE}{{8,}})", _is_literal),
    Kind("PyPI token", r"pypi-Ag[\w-]{30,}"),
    Kind("RubyGems key", r"rubygems_[0-9a-f]{48}"),
    Kind("NuGet key", r"\boy2[a-z0-9]{43}\b"),
    Kind("crates token", r"\bcio[A-Za-z0-9]{32}\b", _is_random),
    Kind("Docker token", r"dckr_(?:pat|oat)_[\w-]{20,}"),
    Kind("Docker config", rf"\"auth\": ?\"({_BASE64}{{12,}}=*)\"", _is_random),
    Kind("Artifactory key", r"\b(?:AKCp|cmVmdGtu)[A-Za-z0-9]{50,}"),
    Kind("SendGrid key", r"SG\.[\w-]{16,}\.[\w-]{30,}"),
    Kind("Mailgun key", r"\bkey-[0-9a-f]{32}\b"),
    Kind("Mailchimp key", r"\b[0-9a-f]{32}-us\d{1,2}\b"),
    Kind("Twilio key", r"\bSK[0-9a-f]{32}\b"),
    Kind("Shopify token", r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}"),
    Kind("Square token", r"sq0(?:atp|csp)-[\w-]{22,}"),
    Kind("DigitalOcean token", r"do[opr]_v1_[0-9a-f]{64}"),
    Kind("Vault token", r"\bhv[sbr]\.[\w-]{24,}"),
    Kind("Terraform Cloud token", r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}"),
    Kind("Pulumi token", r"\bpul-[0-9a-f]{40}"),
    Kind("Doppler token", r"\bdp\.(?:pt|st|sa|ct)\.[\w.-]{40,}"),
    Kind("Databricks token", r"\bdapi[0-9a-f]{32}"),
    Kind("Grafana token", r"\bgl(?:sa|c)_[\w+/=]{32,}"),
    Kind("Sentry token", r"sntry[su]_[\w+/=]{40,}"),
    Kind("Sonar token", r"\bsq[apu]_[0-9a-f]{40}"),
    Kind("New Relic key", r"NRAK-[A-Z0-9]{27}"),
    Kind("Atlassian token", r"ATATT3[\w=-]{40,}"),
    Kind("Linear key", r"lin_api_[A-Za-z0-9]{40}"),
    Kind("Postman key", r"PMAK-[0-9a-f]{24}-[0-9a-f]{34}"),
    Kind("Netlify token", r"\bnfp_[A-Za-z0-9]{36,}"),
    Kind("CircleCI token", r"CCI(?:PAT|PRJ)_\w{40,}"),
    Kind("Buildkite token", r"\bbk(?:ua|ct)_[\w.-]{40,}"),
    Kind("age key", r"AGE-SECRET-KEY-1[0-9A-Z]{50,}"),
    Kind("JSON web token", r"eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*"),
    Kind("private key in base64", rf"LS0tLS1CRUdJTi(?:BQUklWQVRF|BSU0EgUFJJ|BFQyBQUklW|BPUEVOU1NI){_BASE64}{{40,}}=*"),
    Kind("password in a URL", r"://[^\s/:@\"'<>]*:([^\s/\"'<>]+)@[\w\[]", _is_given),
    Kind("token as a URL's user", r"https?://([\w-]{20,})(?::|:x-oauth-basic)?@", _is_random),
    Kind(
        "secret in a query",
        rf"(?i)[?&](?:[\w-]*(?:{_NAME}|signature)|sig|x-amz-credential|jwt)=([^\s\"'`&#<>\\)]{{6,}})",
        _is_literal,
    ),
    Kind("key in a query", r"[?&](?:key|auth|code)=([\w%.~-]{20,})", _is_random),
    Kind(
        "authorization header",
        r"(?i)authorization[\"']?\]? ?[:=] ?[\"']?(?:basic|bearer|token|apikey|negotiate) +([\w+/=.~-]{8,})",
        _is_literal,
    ),
    Kind("bearer token", r"\b[Bb]earer +([\w+/=.~-]{16,})", _is_random),
    Kind("cookie", r"(?i)\b(?:set-)?cookie: [\w.-]+=([^\r\n\"']{12,})", _is_literal),
    Kind("curl user", rf"\bcurl (?:\S+ +){{0,12}}?(?:-u|--user)[ =]?[\"']?[^\s:]+:({_VALUE}+)", _is_given),
    Kind("login password", rf"\b(?:login|sshpass) (?:\S+ +){{0,12}}?-p ?[\"']?({_VALUE}{{4,}})", _is_literal),
    Kind("MySQL password", rf"\bmysql\w* (?:\S+ +){{0,12}}?-p[\"']?({_VALUE}{{4,}})", _is_literal),
    Kind("password option", rf"--(?:[a-z]+-)*passw(?:or)?d=[\"']?({_VALUE}{{4,}})", _is_literal),
    Kind("secret option", rf"--(?:[a-z]+-)*{_NAME}[= ][\"']?([^\s\"'-]{_VALUE}{{5,}})", _is_random),
    Kind("environment variable", rf"(?:{_NAME.upper()}|_PASS|_PWD)=[\"']?([^\s\"'`,)]{{6,}})", _is_literal),
    Kind(
        "named value",
        rf"(?i)(?:{_NAME}|secret_key_base|_pass|_pwd|;pwd)\\?[\"']?\]? {{0,8}}(?:[:=]|:=|=>) {{0,8}}\\?[\"']?"
        rf"({_VALUE}{{7,}})",
        _is_random,
    ),
    Kind("XML element", rf"(?i){_NAME}>([^\s<]{{6,}})</", _is_literal),
    Kind("netrc", r"\blogin \S+ password (\S{6,})", _is_random),
    Kind("masking request", r"(?:::add-mask::|##\[add-mask\])([^\r\n\"']{4,})", _is_given),
)

BY_CONTEXT = frozenset(kind.name for kind in KINDS if kind.is_secret is not bool) | {"JSON web token"}
"""The kinds that are told by what stands around a value, or that are often harmless, and so are less sure."""
