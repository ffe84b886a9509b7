"""The changes that a shell command makes to files, with the paths as it spells them."""

from hub.matching.changes import REMOVED, FileChange, diff_changes, moved, patch_changes
from hub.matching.globs import expand_braces
from hub.matching.programs import is_option, program, subcommand_places
from hub.matching.runs import Run
from hub.matching.shell import Quoted

_REMOVERS = ("rm", "unlink", "shred")
_COPIERS = ("cp", "install", "ln", "rsync")
_TOUCHERS = ("touch", "truncate")
# The options that take a value.
_VALUED = {
    "touch": "-d -t -r",
    "truncate": "-s -r --size",
    "shred": "-n -s",
    "install": "-m -o -g -t",
    "cp": "-t -S --target-directory",
    "mv": "-t -S --target-directory",
    "rsync": "-e --exclude --include --filter",
    "sed": "-e -f --expression --file",
    "perl": "-e -E",
    "ruby": "-e",
}
# Programs that write the file or the folder that an option names.
_OUTPUT_OPTIONS = {"curl": "-o --output", "wget": "-O --output-document", "sort": "-o --output", "unzip": "-d"}
# Programs that rewrite their last operand, when they are given one of these words.
_EDITING_WORDS = {
    "yq": "-i --inplace",
    "awk": "inplace",
    "gawk": "inplace",
    "plutil": "-replace -insert -remove",
}
_MOST_BRACES = 16
_MOST_SOURCES = 32
_LONGEST_WORD = 1024


class _Words:
    """A program's options and operands."""

    def __init__(self, name: str, arguments: list[str]) -> None:
        self.options: list[str] = []
        self.values: list[tuple[str, str]] = []
        self.operands: list[str] = []
        valued = (_VALUED.get(name) or _OUTPUT_OPTIONS.get(name, "")).split()
        rest = iter(arguments)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif not is_option(word):
                self.operands.append(word)
            elif word in valued:
                self.values.append((word, next(rest, "")))
            else:
                self.options.append(word)
                option, _, value = word.partition("=")
                self.values.append((option, value))

    def values_of(self, *options: str) -> list[str]:
        return [value for option, value in self.values if option in options]


def run_changes(run: Run) -> list[FileChange]:
    """Return what the command does to files, by its redirections and by its program."""
    changes = [_redirection(run, target) for target in run.command.writes]
    if run.forms and not run.forms[-1].is_remote:
        changes += _program_changes(run)
    return changes


def _redirection(run: Run, target: str) -> FileChange:
    if target != run.command.output_file:
        return FileChange(target)
    appends = target in run.command.appends
    if len(run.words) == 2 and run.words[0] == "cat" and run.output is None and not appends:
        return FileChange(target, source=run.words[1])
    return _given_text(target, run.output, appends=appends)


def _given_text(path: str, text: str | None, *, appends: bool) -> FileChange:
    return FileChange(path, appended=text) if appends else FileChange(path, content=text)


def _program_changes(run: Run) -> list[FileChange]:
    name = program(run.words[0])
    arguments = _with_found_files(run)
    if name in ("apply_patch", "applypatch"):
        return patch_changes(run.input or "\n".join(arguments))
    if name == "patch" or (name == "git" and "apply" in arguments):
        return _patched(run, arguments)
    if name == "git":
        name, arguments = _git_as_program(run.words)
    if name == "find":
        name = "rm" if "-delete" in arguments else ""
        arguments = _found_files(run.words)
    changes = _operand_changes(name, _Words(name, arguments), run.input)
    for change in changes:
        change.expands = not isinstance(change.source or change.path, Quoted)
    return changes


def _patched(run: Run, arguments: list[str]) -> list[FileChange]:
    if {"--check", "--dry-run", "--stat", "--cached"} & set(arguments):
        return []
    if run.input:
        return diff_changes(run.input)
    return [FileChange(".")] if "-d" in arguments else []  # the folder is all that the line tells


def _operand_changes(name: str, words: _Words, given: str | None) -> list[FileChange]:
    if name in ("sed", "perl", "ruby"):
        return _in_place(name, words)
    if name == "mv" or name in _COPIERS:
        return _transfers(name, words)
    if name in _REMOVERS:
        return [FileChange(path, REMOVED) for path in _expanded(words.operands)]
    if name in ("tee", "sponge"):
        appends = "-a" in words.options or "--append" in words.options
        return [_given_text(path, given, appends=appends) for path in _expanded(words.operands)]
    return [FileChange(path) for path in _written_somehow(name, words)]


def _written_somehow(name: str, words: _Words) -> list[str]:
    """Return the files that a program writes with a text that its words do not tell."""
    if name in _TOUCHERS:
        return _expanded(words.operands)
    if name == "dd":
        return [word.removeprefix("of=") for word in words.operands if word.startswith("of=")]
    if name in _OUTPUT_OPTIONS:
        return [path for path in words.values_of(*_OUTPUT_OPTIONS[name].split()) if path != "-"]
    editing = _EDITING_WORDS.get(name, "").split()
    return words.operands[-1:] if set(editing) & {*words.options, *words.operands} else []


def _git_as_program(words: list[str]) -> tuple[str, list[str]]:
    """Return `rm` or `mv` and its arguments, if that is what git is to do in the working tree."""
    for at in subcommand_places(words):
        leaves_files = {"--cached", "-n", "--dry-run"} & set(words[at:])
        if words[at] in ("rm", "mv") and not leaves_files:
            return words[at], [str(word) for word in words[at + 1 :]]  # git expands quoted globs too
    return "", []


def _with_found_files(run: Run) -> list[str]:
    """Return the program's arguments, with the files that `find` gives it by `-exec` or through `xargs`."""
    arguments = run.words[1:]
    outer = run.forms[0].words
    if len(run.forms) == 1:
        return arguments
    own = [word for word in arguments if word not in ("{}", ";", "+")]
    if program(outer[0]) == "find":
        return own + _found_files(outer) if "{}" in arguments else own
    if program(outer[0]) == "xargs" and run.piped_from and run.piped_from.words[:1] == ["find"]:
        return own + _found_files(run.piped_from.words)
    return arguments


def _found_files(words: list[str]) -> list[str]:
    """Return globs for what `find` selects, or nothing if it tests more than a name."""
    start = next((at for at, word in enumerate(words) if word.startswith(("-", "!", "("))), len(words))
    folders = words[1:start] or ["."]
    name = "*"
    tests = iter(words[start:])
    for test in tests:
        if test in ("-exec", "-execdir"):
            break
        if test == "-name":
            name = next(tests, name)
        elif test == "-type":
            next(tests, None)
        elif test not in ("-delete", "-print", "-print0"):
            return []
    return [f"{folder}/**/{name}" for folder in folders[:_MOST_SOURCES]]


def _expanded(words: list[str]) -> list[str]:
    paths = []
    for word in words:
        has_choices = "{" in word and not isinstance(word, Quoted) and len(word) <= _LONGEST_WORD
        choices = expand_braces(word, most=_MOST_BRACES) if has_choices else []
        paths += choices or [word]
    return paths


def _transfers(name: str, words: _Words) -> list[FileChange]:
    sources = _expanded(words.operands)
    folders = words.values_of("-t", "--target-directory")
    if not sources or "--dry-run" in words.options:
        return []
    target = f"{folders[0]}/" if folders else sources.pop()
    if len(target) > _LONGEST_WORD or (name == "rsync" and ":" in target):
        return []
    is_folder = target.endswith("/") or len(sources) > 1
    return [change for source in sources for change in _transfer(name, source, target, is_folder=is_folder)]


def _transfer(name: str, source: str, target: str, *, is_folder: bool) -> list[FileChange]:
    changes = moved(source, target) if name == "mv" else [FileChange(target, source=source)]
    copies_contents = source.endswith("/.") or (name == "rsync" and source.endswith("/"))
    if copies_contents:
        return changes
    if is_folder:
        changes[0].path = f"{target}/{source.rstrip('/').rpartition('/')[2]}"
    changes[0].may_be_folder = not is_folder
    return changes


def _says_in_place(option: str) -> bool:
    letters = option.removeprefix("-").lstrip("0123456789Enprsuwlaz")  # those that may be joined before the `i`
    return option.startswith("--in-place") or letters.startswith("i")


def _in_place(name: str, words: _Words) -> list[FileChange]:
    if not any(map(_says_in_place, words.options)):
        return []
    operands = [word for word in words.operands if word]  # macOS wants `-i ''`
    scripts = words.values_of("-e", "-E" if name == "perl" else "--expression")
    if not scripts and not words.values_of("-f", "--file"):
        scripts = operands[:1]
        operands = operands[1:]
    from hub.matching.sed import script_edits

    edits = script_edits("\n".join(scripts))
    return [FileChange(path, edits=edits) for path in _expanded(operands)]
