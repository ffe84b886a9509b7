"""What a shell line really runs, and whether a command pattern fits it."""

from hub.matching.shell import Command, Quoted, split_commands

_KEYWORDS = frozenset(("!", "{", "if", "then", "elif", "else", "while", "until", "do"))
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "fish"))
# After these comes a message, or text to look for.
_BEFORE_TEXT = frozenset(("-m", "-am", "-qm", "-sm", "--message", "--title", "--body", "grep", "--grep", "-S", "-G"))
_MOST_WRAPPERS = 8
# Programs that run the rest of their line, with those of their options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "--user", "--group"),
    "doas": ("-u", "-C"),
    "env": ("-u", "-C", "--unset", "--chdir"),
    "command": (),
    "builtin": (),
    "exec": ("-a",),
    "time": ("-f", "-o"),
    "nohup": (),
    "setsid": (),
    "nice": ("-n",),
    "stdbuf": ("-i", "-o", "-e"),
    "timeout": ("-s", "-k", "--signal", "--kill-after"),
    "xargs": ("-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s"),
}


def command_matches(pattern: str, command_line: str) -> bool:
    """Whether the line runs a command that starts with the pattern's first word and has its other words in order."""
    wanted = pattern_words(pattern)
    return any(words_match(wanted, command.words) for command in commands_run(command_line))


def pattern_words(pattern: str) -> list[str]:
    quoted = split_commands(pattern) if '"' in pattern or "'" in pattern else []
    words = quoted[0].words if len(quoted) == 1 else pattern.split()
    return _without_preamble(words)


def words_match(wanted: list[str], words: list[str]) -> bool:
    if not wanted or not words or wanted[0].removeprefix("./") not in (words[0].removeprefix("./"), program(words[0])):
        return False
    found = 1
    for number in range(1, len(words)):
        if found == len(wanted):
            break
        word, before = words[number], words[number - 1]
        if isinstance(word, Quoted) and before in _BEFORE_TEXT and wanted[found - 1] != before:
            continue  # `git commit -m "push"` is no push
        found += wanted[found] in (word, option_name(word))
    return found == len(wanted)


def program(word: str) -> str:
    return word.rpartition("/")[2]


def option_name(word: str) -> str:
    return word.partition("=")[0] if word.startswith("--") else word


def commands_run(line: str, depth: int = 0) -> list[Command]:
    """The line's simple commands. `sudo npm install` is there twice: as it stands, and as `npm install`."""
    found = []
    for command in split_commands(line):
        command.words = _without_preamble(command.words)
        found.append(command)
        for _ in range(_MOST_WRAPPERS):
            if not (inner := _wrapped(command.words)):
                break
            wrapper, command = command, Command()
            command.words, command.subshells = inner, wrapper.subshells
            found.append(command)
        if depth < 3 and (script := _script(command.words)):
            shell = (*command.subshells, -len(found))
            for each in commands_run(script, depth + 1):
                each.subshells = shell + each.subshells
                found.append(each)
    return found


def _without_preamble(words: list[str]) -> list[str]:
    words = words[2:] if words[:1] == ["function"] else words
    for number, word in enumerate(words):
        name, assigns, _ = word.partition("=")
        if word not in _KEYWORDS and not (assigns and name.removesuffix("+").isidentifier()):
            return words[number:]
    return []


def _wrapped(words: list[str]) -> list[str]:
    name = program(words[0]) if words else ""
    if name == "find":
        return next((words[at + 1 :] for at, word in enumerate(words) if word in ("-exec", "-execdir")), [])
    if name not in _WRAPPERS or (name == "command" and words[1:2] in (["-v"], ["-V"])):
        return []
    at = 1
    while at < len(words) and words[at].startswith("-"):
        option = words[at]
        if name == "sudo" and set(option[1:-1]) <= set("EHinS"):  # the `-u` of `-iu deploy`
            option = f"-{option[-1]}"
        at += 2 if option in _WRAPPERS[name] else 1
    return _without_preamble(words[at + (name == "timeout") :])


def _script(words: list[str]) -> str:
    """The text that `bash -c` or `eval` is about to run."""
    name = program(words[0]) if words else ""
    if name == "eval":
        return " ".join(words[1:])
    if name in _SHELLS:
        for at, word in enumerate(words[1:-1], 1):
            if word.startswith("-") and not word.startswith("--") and "c" in word:
                return words[at + 1]
    return ""
