"""A best-effort reading of PowerShell: its line is respelt for a POSIX shell, and its cmdlets as the usual programs."""

import re

from hub.matching.programs import program

_TOKEN = re.compile(
    r"""(?sx)
      (?P<comment> <\#.*?(?:\#>|\Z) | (?<!\S)\#[^\n]* )
    | @(?P<quote>['"])\r?\n (?P<here>.*?) (?:\r?\n(?P=quote)@|\Z)
    | '(?P<single>(?:[^']|'')*+)'?
    | "(?P<double>(?:[^"`]|`.|"")*+)"?
    | (?P<continued> `\r?\n )
    | `(?P<escaped>.)
    | (?i:\$env:)(?P<setting>\w++)[ \t]*+=[ \t]*+
    | (?P<assigned> \$\w++[ \t]*+=(?!=) )
    | (?P<call> (?<![&>])&(?!&) )
    | (?P<block> [{}] )
    | (?P<null> (?i:\$null)\b )
    | (?P<backslash> \\ )
    """
)
_REPLACEMENTS = {
    "comment": "",
    "continued": " ",
    "assigned": "",
    "call": " ",
    "block": ";",
    "null": "/dev/null",
    "backslash": "/",
}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# Each program, with the cmdlets and aliases that do the same.
_CMDLETS = {
    "rm": "remove-item rm ri del erase rd rmdir",
    "mv": "move-item move mi rename-item ren rni",
    "cp": "copy-item copy cpi",
    "cd": "set-location sl chdir",
    "pushd": "push-location",
    "popd": "pop-location",
    "cat": "get-content gc type",
    "echo": "write-output write",
    "tee": "set-content out-file tee-object new-item ni",
    "tee -a": "add-content ac",
    "curl": "invoke-webrequest iwr invoke-restmethod irm",
    "eval": "invoke-expression iex",
}
_OPTIONS = {"rm": {"-recurse": "-r", "-force": "-f"}, "cp": {"-recurse": "-r"}, "tee": {"-append": "-a"}}
_VALUED = (
    "-path -literalpath -filepath -destination -newname -value -inputobject -encoding -itemtype -type -erroraction"
    " -filter -include -exclude -name -argumentlist"
)


def as_posix(line: str) -> str:
    return _TOKEN.sub(_respelt, line)


def _respelt(token: re.Match[str]) -> str:
    kind = token.lastgroup or ""
    if kind in _REPLACEMENTS:
        return _REPLACEMENTS[kind]
    text = token[kind]
    if kind == "setting":
        return f"export {text}="
    if kind == "single":
        text = text.replace("''", "'")
    elif kind == "double":
        text = re.sub(r"(?s)`(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text.replace('""', '"'))
    if re.fullmatch(r"[\w .:*\\/-]+", text):  # it may be a path
        text = text.replace("\\", "/")
    return "'" + text.replace("'", "'\\''") + "'"


def command_argument(words: list[str]) -> str | None:
    """Return the text that `pwsh -Command` is given."""
    for at, word in enumerate(words):
        if word.lower() in ("-c", "-command"):
            return " ".join(words[at + 1 :])
    return None


def posix_command(words: list[str]) -> tuple[list[str], str | None] | None:
    """Return the usual program's words for a cmdlet, and the text that it writes. None if they are the same."""
    if not words:
        return None
    name = program(words[0].lower())
    if name == "cmd" and len(words) > 2 and words[1].lower() == "/c":
        return ["eval", *words[2:]], None
    if name in ("start-process", "saps"):
        named, operands = _parameters(words)
        parts = [named.get("-filepath", ""), *operands, named.get("-argumentlist", "")]
        return ["eval", *(part.replace(",", " ") for part in parts)], None
    for posix, cmdlets in _CMDLETS.items():
        if name in cmdlets.split():
            return _translated(name, posix.split(), words)
    if name != program(words[0]):  # Windows ignores the case of a program's name
        return [name, *words[1:]], None
    return None


def _translated(cmdlet: str, start: list[str], words: list[str]) -> tuple[list[str], str | None] | None:
    posix = start[0]
    if posix in ("curl", "eval", "echo"):
        return start + words[1:], None
    named, operands = _parameters(words)
    if named.get("-itemtype", "").lower() == "directory" or "-whatif" in named:
        return None
    options = _posix_options(posix, named)
    paths = [named[key] for key in ("-path", "-literalpath", "-filepath") if key in named] + operands
    if posix == "tee":
        value = named.get("-value") or named.get("-inputobject") or " ".join(paths[1:])
        return start + options + paths[:1], f"{value}\n" if value else None
    paths += [named[key] for key in ("-destination", "-newname") if key in named]
    return start + options + _path_operands(cmdlet, paths), None


def _posix_options(posix: str, named: dict[str, str]) -> list[str]:
    """Return the program's options for the cmdlet's switches, which may be shortened."""
    switches = _OPTIONS.get(posix, {})
    return [option for switch, option in switches.items() if any(map(switch.startswith, named))]


def _path_operands(cmdlet: str, paths: list[str]) -> list[str]:
    if cmdlet in ("rename-item", "ren", "rni") and len(paths) == 2:  # the new name is in the same folder
        folder, slash, _ = paths[0].rpartition("/")
        return [paths[0], folder + slash + paths[1]]
    return [path for listed in paths for path in listed.split(",") if path]


def _parameters(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return a cmdlet's named parameters, in lower case, and its other words."""
    valued = _VALUED.split()
    named = {}
    operands = []
    rest = iter(words[1:])
    for word in rest:
        if word.lower() in valued:
            named[word.lower()] = next(rest, "")
        elif word.startswith("-") and len(word) > 1:
            named[word.lower()] = ""
        else:
            operands.append(word)
    return named, operands
