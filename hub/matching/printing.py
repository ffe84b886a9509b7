"""What a command prints, where its words tell: `echo`, `printf`, and `cat` or `tee` of a known input."""

from hub.home.light import re
from hub.matching.programs import program
from hub.matching.shell import unescaped

_LONGEST_OUTPUT = 1_000_000


def printed(words: list[str], given: str | None) -> str | None:
    """Return the command's output, or None if only running it would tell. `given` is its input."""
    name = program(words[0])
    arguments = words[1:]
    if name == "echo":
        return _echoed(arguments)
    if name == "printf":
        return _formatted(arguments)
    if name == "tee" or (name == "cat" and arguments in ([], ["-"])):
        return given
    if name in (":", "true"):
        return ""
    return None


def _echoed(arguments: list[str]) -> str:
    options = ""
    if arguments[:1] in (["-e"], ["-n"], ["-E"], ["-ne"], ["-en"]):
        options = arguments[0]
        arguments = arguments[1:]
    text = " ".join(arguments)
    if "e" in options:
        text = unescaped(text)
    return text if "n" in options else f"{text}\n"


def _formatted(arguments: list[str]) -> str | None:
    if arguments[:1] == ["--"]:
        arguments = arguments[1:]
    if not arguments:
        return None
    form = unescaped(arguments[0])
    values = arguments[1:]
    if len(form) * len(values) > _LONGEST_OUTPUT:
        return None
    waiting = values[::-1]

    def filled(slot: re.Match[str]) -> str:
        if slot[0] == "%%":
            return "%"
        value = waiting.pop() if waiting else ""
        return unescaped(value) if slot[0] == "%b" else value

    slots = re.compile(r"%%|%[-0-9.]{0,8}[a-z]")
    parts = [slots.sub(filled, form)]
    while 0 < len(waiting) < len(values):  # the format is used again while values are left
        parts.append(slots.sub(filled, form))
    return "".join(parts)
