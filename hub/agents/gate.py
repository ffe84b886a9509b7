"""The review gate: notices when an agent is about to decide what only a person may.

A guard rail against an eager agent, not a sandbox: one that writes a script to do the same is not seen.
"""

import os
import re

from hub.home.paths import Home, user_config_file
from hub.matching.commands import option_name, program
from hub.matching.effects import CallEffects

# Any other word is a command that reads or captures, a slip, or meant for another program that is called `chain`.
_DECIDING = """apply approve config database edit hub import memory merge mute reject remote reopen restore retire
    review setup source split start token undo"""
_DECIDING_FLAGS = {
    "inbox": ("--delete", "--clean-up", "--restore"),
    "doctor": ("--fix",),
    "scan": ("--dismiss", "--with"),
}
_OPEN_AS_DRY_RUN = ("scan", "setup", "start")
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
    """What the call would decide, as the subject of a sentence; None if nothing."""
    for words in call.commands:
        if command := _deciding_command(words):
            return f"`{command}`"
        if _calls_deciding_route(words, call.line):
            return "This request to the hub"
    if call.written and _touches_notes(call.written[:_MOST_PATHS], home):
        return "Changing Chain's notes or settings"
    return None


def _deciding_command(words: list[str]) -> str | None:
    name = program(words[0])
    if name == "pi":  # its `/learn approve` also applies
        slash = (word.split() for word in words if word.startswith("/learn "))
        return next((f"/learn {line[1]}" for line in slash if line[1:2] in (["approve"], ["reject"], ["undo"])), None)
    arguments = _chain_arguments(name, words)
    if arguments is None:
        return None
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    plain = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not word.startswith("-") and not (len(before) > 2 and "--chain-home".startswith(before))
    ]
    if not plain or "--help" in options or "-h" in options:
        return None
    given = [option_name(word) for word in options if word.startswith("--")]  # argparse takes any prefix
    if plain[0] in _OPEN_AS_DRY_RUN and any(flag.startswith("--dr") and "--dry-run".startswith(flag) for flag in given):
        return None
    if plain[0] not in _DECIDING.split() and "$" not in plain[0]:
        deciding = (flag for flag in _DECIDING_FLAGS.get(plain[0], ()) if any(map(flag.startswith, given)))
        return next((f"chain {plain[0]} {flag}" for flag in deciding), None)
    if " ".join(plain[:2]) in _OPEN_ACTIONS:
        return None
    return None if len(plain) == 1 and plain[0] in _ONLY_LIST else f"chain {plain[0][:40]}"


def _chain_arguments(name: str, words: list[str]) -> list[str] | None:
    if name == "chain":
        return words[1:]
    if name not in _RUNNERS and not name.startswith("python"):
        return None
    for at, word in enumerate(words[1:], 1):
        before = words[at - 1]
        if word == "hub" and before == "-m":
            return words[at + 1 :]
        if program(word) == "chain" and before not in _RUNNER_OPTIONS:
            # In `uv add chain x`, `uv run mypy chain hub` and `python build.py chain x` it is only an argument.
            runs = at == 1 or name == "watch" or before in ("run", "exec")
            follows_options = before.startswith("-") or words[at - 2].startswith("-")
            if runs or (follows_options and (name == "uvx" or {"run", "exec"} & set(words[1:at]))):
                return words[at + 1 :]
    return None


def _calls_deciding_route(words: list[str], line: str) -> bool:
    name = program(words[0])
    if name in _WEB_CLIENTS:
        # The whole line, since a variable set earlier on it may hold the address.
        text = line if any("$" in word for word in words) else " ".join(words)
    elif name.startswith(_INTERPRETERS) or name in _RUNNERS:
        # The script may be a here-document, or come through a pipe.
        is_inline = "<<" in line or len(words) == 1 or words[-1] == "-" or any("$" in word for word in words)
        text = line if is_inline else " ".join(words)
        if "://" not in text:
            return False
    else:
        return False
    return bool(re.search(_DECIDING_ROUTE, text) or (re.search(_HUB_ADDRESS, text) and re.search(_SENDS, text)))


def _touches_notes(paths: list[str], home: Home) -> bool:
    own = [home.notes, home.workspaces, home.path("learnings", "shared"), home.path(".chain-hub"), home.cache]
    own.append(user_config_file())
    if (real := os.path.realpath(home.root)) != home.root:
        own += [real + path.removeprefix(home.root) for path in own if path.startswith(home.root)]
    holders = {home.root, real, home.path("learnings"), home.path("memory")}
    for path in {*paths, *map(os.path.realpath, paths)}:
        inside = f"{path}/"
        if "/.chain-hub/learnings/" in inside or inside.endswith(("/.chain-hub/", "/.chain-hub/*/")):
            return True
        if path.removesuffix("/*") in holders or any(inside.startswith(f"{folder}/") for folder in own):
            return True
    return False
