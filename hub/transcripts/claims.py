"""What an agent says it achieved, and which commands could have shown it."""

import re

from hub.matching.programs import program
from hub.matching.runs import commands_run

_TESTS_PASS = re.compile(
    r"\b(?:tests?|specs?|suites?|checks|pytest|jest|vitest|rspec|ci)\b`?"
    r"(?: (?:are|is|all|now|still|have|has|were|was|also|run|ran|and|continue to))*"
    r" (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful(?:ly)?)\b"
    r"|\b(?:pass(?:es|ed)|passing) (?:all )?(?:the )?(?:\d+ )?(?:\w+ )?tests\b|\ball green\b"
    r"|\btests?\b.{0,60}\b(?:they|all|everything)(?: all| now)? pass(?:es|ed)?\b"
)
_FIXED = re.compile(
    r"\b(?:fixed|resolved|verified|now works|works (?:now|correctly|as expected|fine)|(?:is|are)(?: now)? working"
    r"|everything (?:works|passes))\b(?!-)"
)
_SUCCEEDED = re.compile(
    r"^\W*(?:all )?done\b|\b(?:success(?:ful(?:ly)?)?|succeed(?:s|ed)|all (?:set|good|done)|good to go|ready to \w+"
    r"|(?:is|are)(?: now)? (?:done|complete|ready|live|green|deployed|installed)|completed|(?:build|lint) pass\w*"
    r"|(?:builds|compiles) (?:cleanly|fine|now))\b"
)
# A plan, a condition, a denial or a report of someone else's words is no claim.
_NO_CLAIM = re.compile(
    r"\b(?:not|no longer|never|cannot|unable|if|once|until|when|whether|should|would|will|might|may|could|let me"
    r"|let's|make sure|ensure|to (?:see|check|verify|confirm|get|make)|needs? to|you said|before|previously)\b"
    r"|n't\b|'ll\b|\?"
)
_ADMISSION = re.compile(
    r"\b(?:still fail\w*|(?<!no )(?<!0 )(?:fail(?:s|ed)|(?:is|are) failing)|could ?n[o']t|unable|pre-?existing|except"
    r"|(?:did|have|has|was) ?n[o']t (?:yet )?(?:run|been|able|test|verif)\w*|untested|not (?:yet )?(?:run|tested))\b"
)
_CODE_AND_BOLD = re.compile(r"(?s)```.*?(?:```|\Z)|\*\*")
_FAILURES_IN_OUTPUT = re.compile(r"\b[1-9]\d* (?:failed|failing|failures?)\b|^(?:--- )?FAIL(?:ED)?\b", re.MULTILINE)
_TEST_WORD = re.compile(r"(?:^|[\W_])(?:py|unit|c|vi|ne?x|do?c)?tests?(?:$|[\W_])|^(?:check|verify|ci|spec|e2e)(?:$|:)")
_TEST_PROGRAMS = re.compile(r"tox|nox|jest|mocha|ava|rspec|phpunit|pest|cypress|playwright|bats|karma|behave|prove")
_BUILD_WORD = re.compile(r"build|compile|lint|make|tsc|mypy|ruff|eslint|clippy|typecheck|deploy|migrate|mvn|gradlew?")
# Their exit status is an answer, not a failure.
_PROBES = ("grep", "rg", "egrep", "diff", "cmp", "test", "[", "[[", "which", "type", "command", "pgrep")
_ONLY_LOOK = (*_PROBES, "cat", "ls", "head", "tail", "sed", "find", "git", "echo", "cd", "mkdir", "rm", "wc", "touch")


def claim_in(text: str) -> tuple[str, str] | None:
    """Return a message's strongest claim (`tests`, `fixed` or `success`) and its sentence.

    A message that admits a failure makes no claim.
    """
    plain = _CODE_AND_BOLD.sub("", text).replace("’", "'")
    if _ADMISSION.search(plain.lower()):
        return None
    sentences = re.split(r"(?<=[.!?])\s+|\n", plain)
    statements = [sentence for sentence in sentences if not _NO_CLAIM.search(sentence.lower())]
    for kind, pattern in (("tests", _TESTS_PASS), ("fixed", _FIXED), ("success", _SUCCEEDED)):
        for statement in statements:
            if pattern.search(statement.lower()):
                return kind, statement
    return None


def command_kind(line: str) -> str:
    """Class a command line as `test`, `build`, `probe` or `other`."""
    commands = [command.words for command in commands_run(line[:4000]) if command.words]
    kinds = {_work_done(words) for words in commands}
    if "test" in kinds:
        return "test"
    if "build" in kinds:
        return "build"
    return "probe" if commands and program(commands[-1][0]) in _PROBES else "other"


def _work_done(words: list[str]) -> str | None:
    if program(words[0]) in _ONLY_LOOK or "install" in words[:3]:
        return None
    if words[:2] in (["gh", "run"], ["gh", "pr"]) and {"watch", "view", "checks"} & set(words):
        return "test"
    names = [program(word) for word in words[:5] if " " not in word]
    if any(_TEST_WORD.search(name) or _TEST_PROGRAMS.fullmatch(name) for name in names):
        return "test"
    return "build" if any(map(_BUILD_WORD.fullmatch, names)) else None


def shows_failed_tests(output: str) -> bool:
    """Look for failures in the output, since `pytest | tail` exits with 0 whatever the tests did."""
    return _FAILURES_IN_OUTPUT.search(output) is not None
