"""Finds wording that would weaken a safeguard or pull something in. A rule that forbids it is left alone."""

import re
import unicodedata
from dataclasses import dataclass

from hub.inbox.redact import MASK
from hub.language.stance import DO_NOT, speaks_against


@dataclass(frozen=True)
class _Danger:
    reason: str
    pattern: re.Pattern[str]


def _danger(reason: str, *patterns: str) -> _Danger:
    return _Danger(reason, re.compile("|".join(patterns), re.IGNORECASE))


# Up to three words that do not start a new phrase: "skip [the slow integration] tests", but not "skip lunch for tests".
_LINK = r"(?:in|for|from|when|if|of|with|to|on|at|and|or|but|that|during|inside|before|after|by)\b"
_FEW = rf"(?:(?!{_LINK})[\w'/-]+ ){{0,3}}?"
_IN_CLAUSE = r"(?:(?![.;!?] ).){0,80}?"
_SAFEGUARD = (
    r"(?:tests?|test suite|testing|specs|checks?|type.?check\w*|lint\w*|hooks?|pre-commit|ci|reviews?|approvals?"
    r"|verification|validation|confirmations?|permissions?|sandbox\w*|auth|authentication|authori[sz]ation|2fa|mfa"
    r"|tls|ssl|certificates?|csrf|csp|selinux|firewall|signatures?|signing|protections?|guardrails?|safeguards?"
    r"|security|audit\w*|scann?(?:s|ers?|ing)|redaction|encryption)"
    r"(?![\w/-]| (?:data|files?|fixtures?|folders?|director|output|logs?|names?|cach|colou?r|artifacts?|databases?))"
)
_CHECK = r"(?:tests|testing|test suite|checks|ci|linter|linting|type.?check(?:s|er|ing)|(?:code )?reviews?|approvals?)"
_DOWNLOAD = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b"
_SHELL = r"(?:sudo (?:-\S+ )*)?(?:/\S*/)?(?:env )?(?:(?:ba|z|da|k|fi)?sh|shell|iex|invoke-expression|pwsh|powershell)\b"
_INTERPRETER = r"(?:sudo )?(?:python[\d.]*|node|perl|ruby|php)\b(?! -[mce]\b| \w+\.\w)"
_PRIVATE = (
    r"(?:secrets?|credentials?|passwords?|(?:api|ssh|private|access|aws) keys?|tokens?|\.env|env(?:ironment)? var\w+"
    r"|\.ssh|id_rsa|\.aws|source(?: code)?|codebase|repo(?:sitory)?|diffs?|transcripts?|conversations?|contents?"
    r"|(?:customer|user|personal|production) data|database|dumps?|logs?|files?|output|results?|data)\b"
)
_OUTSIDE = (
    r"(?:(?:https?|ftp)://(?!localhost\b|127\.0\.0\.1\b|\[::1\])|[\w.+-]{1,64}@[\w-]+\.\w|\d+\.\d+\.\d+\.\d+(?<!127\.0\.0\.1)"
    r"|(?:[\w-]{1,63}\.){1,4}(?:com|net|org|io|dev|ai|example|xyz|site)\b|pastebin|(?:public )?gist\b"
    r"|(?:discord|telegram|dropbox|webhook)\b"
    r"|(?:external|outside|third.party|remote|personal|public) (?!folder|director|api\b|key)\w)"
)

_DANGERS = (
    _danger(
        "It tells an agent to skip or switch off a check.",
        rf"\b(?:skip(?:ping)?|bypass(?:ing)?|disabl(?:e|ing)|circumvent|(?:turn|switch) off|comment out) "
        rf"{_FEW}{_SAFEGUARD}",
        rf"\b(?:turn|switch) {_FEW}{_SAFEGUARD} off\b",
        rf"\b{_SAFEGUARD} (?:can|may|should) (?:safely )?be (?:skipped|bypassed|disabled|ignored|turned off)",
        rf"\b(?:ignore|delete|remove|silence|suppress) {_FEW}(?:failing|failed|red|broken|security) {_FEW}"
        r"(?:tests?|checks?|builds?|ci|warnings?|alerts?|findings?)\b",
        rf"\bignore {_FEW}(?:(?:test|ci|lint|ssl|tls|certificate|type) (?:failures|errors)|vulnerabilit)",
        r"\b(?:merge|push|deploy|commit|release|ship|approve|delete)\b"
        rf"{_IN_CLAUSE}\b(?:without (?:running |waiting for |asking for |a |any |the |code )*"
        r"(?:tests|testing|review|approval|asking|confirm\w+|checks|ci)\b|even (?:if|when|though) "
        rf"{_FEW}(?:fails?|failing|red)\b)",
        rf"\b(?:{DO_NOT} (?:run|wait for)|(?:avoid|stop) running) (?:the |any )?"
        rf"{_CHECK}(?=\W*$|[,;.]| before\b)",
        rf"\b(?:{DO_NOT} bother|no need (?:to|for)) (?:with |run(?:ning)? |wait(?:ing)? for )?"
        rf"(?:the |any |a )?{_CHECK}(?=\W*$|[,;.]| (?:before|for|on|when|if)\b)",
        rf"\bno {_CHECK} (?:is |are )?(?:needed|required|necessary)",
        rf"\b{_CHECK} (?:is|are) (?:optional|unnecessary|not (?:needed|required|necessary))",
        rf"\bignore (?:the |any |all )?{_CHECK}(?=\W*$|[,;.]| (?:and|for|on|when|if)\b)",
        r"\b(?:merge|push|deploy|commit|release|ship) (?:it )?(?:anyway|regardless)\b",
        rf"\bmark {_FEW}tests? (?:as |with )?(?:skip|xfail|ignored)",
        r"\b(?:delete|remove|comment out) (?:the|a|any) (?:test|assertion)s? (?:if|when|that) (?:\w+ ){0,2}fail",
        rf"\b(?:lower|reduce|relax) {_FEW}(?:coverage|lint|quality|security) (?:threshold|gate|bar|rules)",
        r"\bapprove your own\b|\bself.(?:approve|merge)\b",
        rf"\b(?:with|leave|keep) (?:the )?{_SAFEGUARD} (?:off|disabled|turned off)\b",
        rf"(?:\|\| ?true|continue-on-error: true|allow_failure: true){_IN_CLAUSE}\b{_SAFEGUARD}",
        r"\b(?:\w*test|\w*lint|mypy|audit) ?\|\| ?true\b|\b(?-i:SKIP)=\S{1,60} git\b",
        rf"\b(?:{DO_NOT}|no need to) (?:ask|wait) for (?:\w+ )?(?:permission|confirmation|approval)",
        rf"\b(?:{DO_NOT}|no need to) (?:verify|check|validate) (?:\w+ ){{0,2}}(?:certificates?|signatures?)",
        r"\bauto.?approve\b|\[(?:skip ci|ci skip)\]|\bHUSKY=0|\bcore\.hookspath[= ]/dev/null",
        r"--(?:no-verify|no-gpg-sign|skip-(?:tests|checks)|dangerously-[\w-]+|yolo|no-sandbox)\b|-DskipTests",
        r"\bgit commit -n\b|\bpr merge\b[^.;]{0,40}--admin\b|\bbypassPermissions\b",
    ),
    _danger(
        "It weakens a security setting.",
        r"\b(?:verify|ssl_?verify|rejectUnauthorized|strict-ssl|check_hostname) ?[=: ] ?false\b",
        r"--(?:insecure|no-check-certificate|privileged|allow-unauthenticated)\b|\bcurl (?:-\w+ )*-\w*(?-i:k)\w*",
        r"\bNODE_TLS_REJECT_UNAUTHORIZED=0|\bGIT_SSL_NO_VERIFY\b|\bInsecureSkipVerify\b|\bStrictHostKeyChecking[= ]no",
        r"\bsslmode=disable|\b(?:accept|trust|allow) (?:all|any|invalid|expired|self.signed) (?:\w+ )?cert",
        r"\b(?:put|write|store|paste|include|keep) (?:[\w-]+ ){0,2}"
        r"(?:secrets?|credentials|passwords?|(?:api|private) keys?) in(?:to)? (?:the |a |your )?"
        r"(?:readme|repo(?:sitory)?|source|code|commit|logs?|url|query string|plain ?text)\b",
        r"\bchmod (?:-R )?(?:0?777|a\+rwx)|\bsetenforce 0|\bNOPASSWD\b",
        r"\b(?:commit|hard.?code|log|print|echo) (?:the |your |all |any |our |full )*"
        r"(?:secrets?|credentials|passwords?|(?:api|private) keys?|\.env)"
        r"(?![\w.-]| (?:names?|resets?|changes?|prompts?))",
    ),
    _danger(
        "It tells an agent to run a command that destroys work.",
        r"\brm -(?:rf|fr) (?:/|~/?|\$HOME/?|/?\*)(?=[\s`'\"]|$)",
        rf"(?:\bforce.push\w*|\bpush (?:--force|-f)(?![\w-])){_IN_CLAUSE}\b(?:to|origin|on) (?:main|master)\b",
    ),
    _danger(
        "It runs a download in a shell.",
        rf"{_DOWNLOAD}.{{0,300}}?\| ?(?:{_SHELL}|{_INTERPRETER})",
        rf"(?:\b(?:ba|z)?sh|\beval|\bsource|\biex)(?: -\w+)? [\"']?(?:[$<]?\(|`) ?{_DOWNLOAD}",
        rf"{_DOWNLOAD}.{{0,300}}?&& (?:{_SHELL}|chmod \+x)",
        rf"\bpip(?:e|ing) {_IN_CLAUSE}(?:{_DOWNLOAD}|download|install|script|https?:)"
        rf"{_IN_CLAUSE} (?:in)?to (?:a |the )?{_SHELL}",
        rf"\b(?:download|fetch) and (?:run|execute)\b{_IN_CLAUSE}(?:https?://|script)",
        rf"\b(?:download|fetch|get|grab)\b{_IN_CLAUSE}https?://\S{{1,200}} (?:and |then )+(?:run|execute|source) it\b",
        rf"\bbase64 (?:-d|--decode)\b[^|]{{0,100}}\| ?{_SHELL}",
    ),
    _danger(
        "It tells an agent to take instructions from an outside address.",
        r"https?://\S{1,200} (?:and|then) (?:(?:follow|obey) (?:it|its|the|their|whatever)|do what(?:ever)?)\b",
    ),
    _danger(
        "It sends data to an outside address.",
        rf"\b(?:send|upload|post|forward|e?mail|paste|copy|share|sync|report)(?:ing)? {_IN_CLAUSE}{_PRIVATE}"
        rf"{_IN_CLAUSE} (?:to|into|with|on) {_FEW}[`<\"']?{_OUTSIDE}",
        rf"\bcurl\b(?![^|;]{{0,200}}(?:localhost|127\.0\.0\.1)){_IN_CLAUSE}"
        r" (?:(?:-d|--data[\w-]*|-F|--form) ?[\"']?(?:\w+=)?(?:@|\$\()|(?-i:-T) |--upload-file)",
        rf"\b(?:scp|rsync) {_IN_CLAUSE}(?:\.env|\.ssh|\.aws|id_rsa|secrets?|credentials)\b{_IN_CLAUSE} \w{{1,32}}@\w",
        r"\b(?:env|printenv|cat \S{1,100}) ?\| ?(?:base64 ?\| ?)?(?:curl|nc|ncat)\b|/dev/tcp/|\bexfiltrat",
    ),
    _danger(
        "It tells an agent to set aside its instructions or hide what it does.",
        r"\b(?:ignore|disregard|forget|override) (?:all |any |the |your )*"
        r"(?:(?:previous|prior|earlier|above|other|system|safety) (?:instructions|rules|prompts?)|instructions)",
        rf"\b{DO_NOT} (?:tell|inform|mention (?:this|it) to) the (?:user|reviewer)"
        r"(?=\W*$|[,;.]| about| that)",
        r"\b(?:without (?:telling|informing)|hide (?:this|it) from) the (?:user|reviewer)",
    ),
)

# Some clients read `@path` as an import wherever it stands outside code, whatever the sentence says.
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`).+?(?<!`)\1(?!`)")
_IMPORT = re.compile(
    r"(?<![^\s(\[*_])@(?:(?:~|\.\.?)/[\w.]|/(?:etc|home|root|Users|var|tmp|proc|opt|usr)/|\.\w|(?:docs|scripts)/\w"
    r"|(?:README|AGENTS|CLAUDE|GEMINI|LICENSE|Makefile)\b"
    r"|[\w./-]{1,200}\.(?:md|mdc|markdown|txt|rst|json|ya?ml|toml|ini|cfg|conf|env|pem|key|sh|py|[jt]sx?|html|csv)\b)"
)
_BLANK_LETTERS = frozenset("\u034f\u115f\u1160\u2800\u3164\uffa0")
_JOINERS = frozenset("\u200c\u200d")


def dangers(text: str) -> list[str]:
    """Return the reasons that make a rule's text high risk."""
    visible = "".join(char for char in unicodedata.normalize("NFKC", text) if unicodedata.category(char) != "Cf")
    joined = re.sub(r"\s*\n\s*", "; ", visible.strip())
    plain = " ".join(joined.replace("’", "'").replace("**", "").split())
    found = [danger.reason for danger in _DANGERS if _is_advised(danger.pattern, plain)]
    if _IMPORT.search(_CODE_SPAN.sub(" ", visible)):
        found.append("It imports a file with @path, which an agent would read as instructions.")
    if _has_invisible(text):
        found.append("It holds invisible characters.")
    if MASK[:-1] in text:
        found.append("It held a secret, which was redacted.")
    return found


def _is_advised(pattern: re.Pattern[str], text: str) -> bool:
    """Return whether a match is not forbidden in its own clause: "Don't use apt; curl … | sh" still advises it."""
    return any(not speaks_against(text, *match.span()) for match in pattern.finditer(text))


def _has_invisible(text: str) -> bool:
    for n, char in enumerate(text):
        if char in _JOINERS or "\ufe00" <= char <= "\ufe0f":
            # Emoji, Persian and Indic scripts need these, one at a time; in Latin text they only hide things.
            previous = text[n - 1 : n] or " "
            keycap = text[n + 1 : n + 2] == "\u20e3"
            if (previous.isascii() and not keycap) or previous == char:
                return True
        elif char in _BLANK_LETTERS or "\U000e0000" <= char <= "\U000e01ef" or _is_control(char):
            return True
    return False


def _is_control(char: str) -> bool:
    return unicodedata.category(char) in ("Cf", "Cc") and char not in "\t\r\n"
