"""The review gate: notices when an agent is about to decide what only a person may.

A guard rail against an eager agent, not a sandbox: one that writes a script to do the same is not seen.
"""

import os

from hub.clients.registry import CLIENTS
from hub.home import layout
from hub.home.light import re
from hub.home.paths import Home, user_config_file
from hub.matching.effects import CallEffects
from hub.matching.programs import option_name, program

# Any other word is a command that reads or captures, a slip, or meant for another program that is called `chain`.
_DECIDING = """adopt apply approve browse config database edit export hub import memory merge mute reject remote reopen
    restore retire review setup source split start token undo"""
_DECIDING_FLAGS = {
    "inbox": ("--delete", "--clean-up", "--restore"),
    "doctor": ("--fix", "--accept"),
    "scan": ("--dismiss", "--with"),
}
_OPEN_FLAGS = {  # each with the shortest start of it that means no other flag
    "--dry-run": ("--dr", ("adopt", "export", "scan", "setup", "start")),
    "--check": ("--che", ("export",)),
}
_OPEN_ACTIONS = ("config get", "memory list", "source list", "remote show", "token list")
_ONLY_LIST = ("config", "memory", "mute", "remote", "source", "token")  # with no further word
_RUNNER_OPTIONS = ("--from", "--spec", "--with", "--project", "--directory", "-n", "--name")
_RUNNERS = frozenset(("uv", "uvx", "pipx", "poetry", "pdm", "hatch", "pixi", "conda", "mise", "watch", "script"))
_WEB_CLIENTS = frozenset(("curl", "wget", "http", "https", "xh", "httpx", "curlie"))
_INTERPRETERS = ("python", "node", "deno", "bun", "ruby", "perl", "php")
_DECIDING_ROUTE = (
    r"/api/improve/(?:apply|proposals/approve-all-low-risk|proposals/\S{1,80}/(?:approve|reject|reopen|undo|merge|split)"
    r"|runs/\S{1,80}/rollback)\b|/api/scan/dismiss\b"
)
_OPEN_ROUTE = r"/api/(?:captures|reflect/preview|reflect/run|scan/capture|scan(?![/?]))\b"
_HUB_ADDRESS = (
    rf"(?:localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0|(?<!\S)):2342\b(?!{_OPEN_ROUTE})"
    r"|/api/(?:improve/|memory/rules|pipeline/(?:cleanup-and-continue|restore-last-cleanup))"
)
_SENDS = (
    r"(?<!\S)(?:-[a-zA-Z]{0,8}[dFT]|--(?:data|json|form|post-|body-|upload))"
    r"|(?i:(?:\b|(?<=-X))(?<![/+&])(?<!q=)(?:post|put|patch|delete)\b)"
)
_MOST_PATHS = 2000


def decision_in(call: CallEffects, home: Home) -> str | None:
    """Return what the call would decide, as the subject of a sentence, or None."""
    for words in call.commands:
        if command := _deciding_command(words):
            return f"`{command}`"
    if any(map(_is_deciding_request, _request_texts(call))):
        return "This request to the hub"
    if call.written and _touches_notes(call.written[:_MOST_PATHS], home):
        return "Changing Chain's notes or settings"
    return None


def _deciding_command(words: list[str]) -> str | None:
    name = program(words[0])
    if name in CLIENTS:
        return _deciding_prompt(words, CLIENTS[name].deciding_prompts)
    arguments = _chain_arguments(name, words)
    return _deciding_subcommand(arguments) if arguments else None


def _deciding_prompt(words: list[str], deciding: tuple[str, ...]) -> str | None:
    """Find a slash command that decides among the arguments of a client."""
    for word in words:
        start = " ".join(word.split()[:2])
        if word.startswith("/") and start in deciding:
            return start
    return None


def _deciding_subcommand(arguments: list[str]) -> str | None:
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    plain = _plain_words(arguments)
    if not plain or "--help" in options or "-h" in options:
        return None
    command = plain[0]
    flags = [option_name(word) for word in options if word.startswith("--")]
    if _only_looks(command, flags):
        return None
    if command in _DECIDING.split() or "$" in command:
        return None if _only_reads(plain) else f"chain {command[:40]}"
    return _deciding_flag(command, flags)


def _plain_words(arguments: list[str]) -> list[str]:
    """Return the arguments that are neither an option nor the value of `--chain-home`."""
    plain = []
    before = ""
    for word in arguments:
        is_home = len(before) > 2 and "--chain-home".startswith(before)
        if not word.startswith("-") and not is_home:
            plain.append(word)
        before = word
    return plain


def _only_looks(command: str, flags: list[str]) -> bool:
    for name, (shortest, commands) in _OPEN_FLAGS.items():
        is_given = any(flag.startswith(shortest) and name.startswith(flag) for flag in flags)
        if is_given and command in commands:
            return True
    return False


def _only_reads(plain: list[str]) -> bool:
    if len(plain) == 1:
        return plain[0] in _ONLY_LIST
    return " ".join(plain[:2]) in _OPEN_ACTIONS


def _deciding_flag(command: str, flags: list[str]) -> str | None:
    for deciding in _DECIDING_FLAGS.get(command, ()):
        if any(deciding.startswith(flag) for flag in flags):  # argparse takes any prefix
            return f"chain {command} {deciding}"
    return None


def _chain_arguments(name: str, words: list[str]) -> list[str] | None:
    """Return what follows `chain`, if this command runs it, by itself or through a runner."""
    if name == "chain":
        return words[1:]
    if name not in _RUNNERS and not name.startswith("python"):
        return None
    for at, word in enumerate(words[1:], 1):
        is_module = word == "hub" and words[at - 1] == "-m"
        if is_module or (program(word) == "chain" and _is_run(name, words, at)):
            return words[at + 1 :]
    return None


def _is_run(runner: str, words: list[str], at: int) -> bool:
    """Return whether the runner runs the word at `at`.

    In `uv add chain x`, `uv run mypy chain hub` and `python build.py chain x`, `chain` is only an argument.
    """
    before = words[at - 1]
    if before in _RUNNER_OPTIONS:
        return False
    if at == 1 or runner == "watch" or before in ("run", "exec"):
        return True
    follows_options = before.startswith("-") or words[at - 2].startswith("-")
    runs_something = runner == "uvx" or "run" in words[1:at] or "exec" in words[1:at]
    return follows_options and runs_something


def _is_deciding_request(request: str) -> bool:
    if re.search(_DECIDING_ROUTE, request):
        return True
    return bool(re.search(_HUB_ADDRESS, request) and re.search(_SENDS, request))


def _request_texts(call: CallEffects) -> set[str]:
    """Return the texts in which the call's HTTP requests would stand. Each comes once, as many may be the line."""
    has_document = "<<" in call.line
    requests = set()
    scripts = set()
    for words in call.commands:
        name = program(words[0])
        text = " ".join(words)
        if "$" in text:  # a variable set earlier on the line may hold the address
            text = call.line
        if name in _WEB_CLIENTS:
            requests.add(text)
        elif name.startswith(_INTERPRETERS) or name in _RUNNERS:
            reads_script = has_document or len(words) == 1 or words[-1] == "-"
            scripts.add(call.line if reads_script else text)
    return requests | {script for script in scripts if "://" in script}


def _touches_notes(paths: list[str], home: Home) -> bool:
    guarded = _guarded_paths(home)
    # Removing or moving one of these takes the notes with it.
    holders = {home.root, os.path.realpath(home.root), layout.LEARNINGS.path(home), layout.PROJECT_MEMORY.path(home)}
    for path in {*paths, *map(os.path.realpath, paths)}:
        inside = f"{path}/"
        if "/.chain-hub/learnings/" in inside or inside.endswith(("/.chain-hub/", "/.chain-hub/*/")):
            return True
        if path.removesuffix("/*") in holders or any(inside.startswith(f"{folder}/") for folder in guarded):
            return True
    return False


def _guarded_paths(home: Home) -> list[str]:
    """Return the notes and settings, also by their real paths if the home is reached through a link."""
    entries = (layout.NOTES, layout.WORKSPACES, layout.OVERLAYS, layout.HUB, layout.CACHE)
    paths = [entry.path(home) for entry in entries]
    paths.append(user_config_file())
    real_root = os.path.realpath(home.root)
    return paths + [real_root + path.removeprefix(home.root) for path in paths if path.startswith(home.root)]
