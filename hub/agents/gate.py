"""The review gate: notices when an agent is about to decide what only a person may.

A guard rail against an eager agent, not a sandbox: one that writes a script to do the same is not seen.
"""

import os
import re

from hub.delivery.calls import ToolCall
from hub.delivery.commands import option_name, program
from hub.home.paths import Home, user_config_file

# What an agent may run. A command that is not listed, such as a new one, needs the user.
_OPEN = """audit backup capture completion doctor draft graph help hook inbox init learnings mcp model note proposals
    recall reflect reindex scan search show stats status sync validate vote"""
_DECIDING_FLAGS = {"inbox": ("--delete", "--clean-up", "--restore"), "doctor": ("--fix",), "scan": ("--dismiss",)}
_OPEN_ACTIONS = ("config get", "memory list", "source list", "remote show", "remote status")
_RUNNERS = frozenset(("uv", "uvx", "pipx", "poetry", "pdm", "hatch", "pixi", "conda", "mise", "watch", "script"))
_WEB_CLIENTS = frozenset(("curl", "wget", "http", "https", "xh", "httpx", "curlie"))
_INTERPRETERS = ("python", "node", "deno", "bun", "ruby", "perl", "php")
_DECIDING_ROUTE = (
    r"/api/improve/(?:apply|proposals/approve-all-low-risk|proposals/\S{1,80}/(?:approve|reject|reopen|undo|merge)"
    r"|runs/\S{1,80}/rollback)\b"
)
_HUB_ADDRESS = (
    r"(?:localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0|(?<!\S)):2342\b(?!/api/(?:captures|reflect/preview|reflect/run)\b)"
    r"|/api/(?:improve/|memory/rules|pipeline/(?:cleanup-and-continue|restore-last-cleanup))"
)
_SENDS = (
    r"(?<!\S)(?:-[a-zA-Z]{0,8}[dFT]|--(?:data|json|form|post-|body-|upload))"
    r"|(?i:(?:\b|(?<=-X))(?:post|put|patch|delete)\b)"
)
_MOST_PATHS = 2000


def decision_in(call: ToolCall, home: Home) -> str | None:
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
        return next((f"/learn {line[1]}" for line in slash if line[1:2] in (["approve"], ["reject"])), None)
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
    if plain[0] in _OPEN.split():
        given = [option_name(word) for word in options if word.startswith("--")]  # argparse takes any prefix
        deciding = (flag for flag in _DECIDING_FLAGS.get(plain[0], ()) if any(map(flag.startswith, given)))
        return next((f"chain {plain[0]} {flag}" for flag in deciding), None)
    if " ".join(plain[:2]) in _OPEN_ACTIONS or (plain[0] == "setup" and "--dry-run" in options):
        return None
    return f"chain {plain[0][:40]}"


def _chain_arguments(name: str, words: list[str]) -> list[str] | None:
    if name == "chain":
        return words[1:]
    if name in _RUNNERS or name.startswith("python"):
        for at, word in enumerate(words[1:], 1):
            is_value = words[at - 1] in ("--from", "--spec", "--with", "--project", "--directory", "-n", "--name")
            if (word == "hub" and words[at - 1] == "-m") or (program(word) == "chain" and not is_value):
                # In `uv add chain x` and `python build.py chain x` it is only an argument.
                runs = word == "hub" or at == 1 or name == "watch" or {"run", "exec"} & set(words[1:at])
                return words[at + 1 :] if runs else None
    return None


def _calls_deciding_route(words: list[str], line: str) -> bool:
    name = program(words[0])
    if name in _WEB_CLIENTS:
        # The whole line, since a variable set earlier on it may hold the address.
        text = line if any("$" in word for word in words) else " ".join(words)
    elif name.startswith(_INTERPRETERS) or name in _RUNNERS:
        text = line  # the script may be a here-document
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
