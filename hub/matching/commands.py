"""What a shell line really runs, and whether a command pattern fits it."""

from hub.matching.shell import Command, Quoted, split_commands

_KEYWORDS = frozenset(("!", "{", "if", "then", "elif", "else", "while", "until", "do"))
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "fish"))
# After these comes a message, or text to look for.
_BEFORE_TEXT = frozenset(("-m", "-am", "-qm", "-sm", "--message", "--title", "--body", "grep", "--grep", "-S", "-G"))
_MOST_WRAPPERS = 8
_DEEPEST_SCRIPT = 3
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
    """Return whether the line runs a command that has the pattern's first word, then its other words in order."""
    wanted = pattern_words(pattern)
    return any(words_match(wanted, command.words) for command in commands_run(command_line))


def pattern_words(pattern: str) -> list[str]:
    words = pattern.split()
    if '"' in pattern or "'" in pattern:
        commands = split_commands(pattern)
        if len(commands) == 1:
            words = commands[0].words
    return _without_preamble(words)


def words_match(wanted: list[str], words: list[str]) -> bool:
    if not wanted or not words:
        return False
    spellings = (words[0].removeprefix("./"), program(words[0]))
    if wanted[0].removeprefix("./") not in spellings:
        return False
    found = 1
    for number in range(1, len(words)):
        if found == len(wanted):
            break
        word = words[number]
        before = words[number - 1]
        if isinstance(word, Quoted) and before in _BEFORE_TEXT and wanted[found - 1] != before:
            continue  # `git commit -m "push"` is no push
        if wanted[found] in (word, option_name(word)):
            found += 1
    return found == len(wanted)


def program(word: str) -> str:
    return word.rpartition("/")[2]


def option_name(word: str) -> str:
    return word.partition("=")[0] if word.startswith("--") else word


def commands_run(line: str, depth: int = 0) -> list[Command]:
    """Return the line's simple commands. `sudo npm install` is there twice: as it stands, and as `npm install`."""
    found = []
    for command in split_commands(line):
        command.words = _without_preamble(command.words)
        found += _with_wrapped(command)
        script = _script(found[-1].words)
        if script and depth < _DEEPEST_SCRIPT:
            shell = (*command.subshells, -len(found))
            for inner in commands_run(script, depth + 1):
                inner.subshells = shell + inner.subshells
                found.append(inner)
    return found


def _with_wrapped(command: Command) -> list[Command]:
    """Return the command, then what stands behind each of its wrappers."""
    layers = [command]
    for _ in range(_MOST_WRAPPERS):
        inner = Command()
        inner.words = _wrapped(layers[-1].words)
        if not inner.words:
            break
        inner.subshells = command.subshells
        layers.append(inner)
    return layers


def _without_preamble(words: list[str]) -> list[str]:
    """Drop the shell's keywords and the `NAME=value` words that stand before the program."""
    if words[:1] == ["function"]:
        words = words[2:]
    for number, word in enumerate(words):
        name, equals, _ = word.partition("=")
        is_assignment = equals and name.removesuffix("+").isidentifier()
        if word not in _KEYWORDS and not is_assignment:
            return words[number:]
    return []


def _wrapped(words: list[str]) -> list[str]:
    """Return the command that a wrapper runs, or nothing if the words are no wrapper's."""
    name = program(words[0]) if words else ""
    if name == "find":
        return _found_command(words)
    only_looks_up = name == "command" and words[1:2] in (["-v"], ["-V"])
    if name not in _WRAPPERS or only_looks_up:
        return []
    start = _end_of_options(name, words)
    if name == "timeout":
        start += 1  # the duration
    return _without_preamble(words[start:])


def _found_command(words: list[str]) -> list[str]:
    for at, word in enumerate(words):
        if word in ("-exec", "-execdir"):
            return words[at + 1 :]
    return []


def _end_of_options(wrapper: str, words: list[str]) -> int:
    at = 1
    while at < len(words) and words[at].startswith("-"):
        option = words[at]
        if wrapper == "sudo" and set(option[1:-1]) <= set("EHinS"):  # the `-u` of `-iu deploy`
            option = f"-{option[-1]}"
        at += 2 if option in _WRAPPERS[wrapper] else 1
    return at


def _script(words: list[str]) -> str:
    """Return the text that `bash -c` or `eval` is about to run."""
    name = program(words[0]) if words else ""
    if name == "eval":
        return " ".join(words[1:])
    if name in _SHELLS:
        for at, word in enumerate(words[1:-1], 1):
            if word.startswith("-") and not word.startswith("--") and "c" in word:
                return words[at + 1]
    return ""
