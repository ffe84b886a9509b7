"""Widens one command into a pattern for its other spellings, and leaves out its harmless forms."""

from hub.checks.check import COMMAND
from hub.judge.inference.episode import ClauseData, Command
from hub.language.orders import word_parts

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "pip", "pip3", "uv", "poetry", "pipenv", "conda")
_MANAGING = ("install", "i", "ci", "add", "remove", "uninstall", "update", "upgrade", "run", "test")
_SAME_OPTIONS = {
    "git push": ("--force", "-f"),
    "git commit": ("--no-verify", "-n"),
    "git add": ("-A", "--all", "."),
    "npm install": ("-g", "--global"),
}
_HARMLESS_FORMS = {
    "git stash": "list|show|pop|apply",
    "git merge": "--abort|--ff-only",
    "git rebase": "--abort",
    "git clean": "-n|--dry-run",
}


def option_words(option: str) -> list[str]:
    return word_parts(option.removeprefix("-D"))  # Java's way to set a property


def option_spellings(head: str, option: str) -> tuple[str, ...]:
    same = _SAME_OPTIONS.get(head, ())
    return same if option in same else (option,)


def with_option(head: str, option: str) -> str:
    """Return a pattern for a command with an option. One with a telling name counts after any subcommand."""
    spellings = option_spellings(head, option)
    if len(option_words(option)) > 1 and len(spellings) == 1:
        head = head.split()[0]
    if option.endswith("="):
        return f"{option}* {head}"
    return f"{head} {'|'.join(spellings)}"


def only_asking(program: str) -> str:
    """Return a pattern for asking a program about itself, which a ban on its work does not mean."""
    return f"{program} --help|--version|-version"


def against_command(command: str) -> ClauseData:
    """Return a clause against a command, as the user's words spell it."""
    head, _, last = command.rpartition(" ")
    if last.startswith("-"):
        return {"kind": COMMAND, "commands": [f"{head} {'|'.join(option_spellings(head, last))}"]}
    harmless = _HARMLESS_FORMS.get(command, "--dry-run|--help")
    return {
        "kind": COMMAND,
        "commands": [command],
        "unless": [f"{command} {harmless}" if head else only_asking(command)],
    }


def against_program(command: Command, rivals: list[str]) -> ClauseData:
    """Return a clause against a program. Of a package manager and its rivals, it stops what acts on the project."""
    is_managing = command.program in _PACKAGE_MANAGERS and set(command.subcommands[:1]) & set(_MANAGING)
    if not is_managing:
        return {"kind": COMMAND, "commands": [command.program], "unless": [only_asking(command.program)]}
    names = [command.program, *rivals]
    if "pip" in names:
        names.append("pip3")
    programs = "|".join(name for name in dict.fromkeys(names) if name in _PACKAGE_MANAGERS)
    is_global = {"-g", "--global"} & set(command.options)
    unless = [] if is_global else [f"{programs} -g|--global"]
    return {"kind": COMMAND, "commands": [f"{programs} {'|'.join(_MANAGING)}"], "unless": unless}
