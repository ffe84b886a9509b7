"""Reads git's configuration without starting git, which would double the time of a capture or a hook."""

import os

from hub.home.files import read_bytes

Setting = tuple[str, str, str, str]  # section, subsection, name and value

_MOST_DEPTH = 5  # of includes


def read_text(path: str) -> str:
    """Return a small file of git's or SSH's. One that cannot be read says nothing."""
    try:
        return os.fsdecode(read_bytes(path) or b"").removeprefix("\ufeff").strip()
    except OSError:
        return ""


def remote_url(git_folder: str) -> str | None:
    """Return the address of `origin`, else of the first remote."""
    urls: dict[str, str] = {}
    for section, remote, name, value in _settings(os.path.join(git_folder, "config")):
        if section == "remote" and name == "url":
            urls.setdefault(remote, value)
    return urls.get("origin") or next(iter(urls.values()), None)


def rewritten(url: str, git_folder: str) -> str:
    """Return the address after the user's and the repository's `insteadOf`, of which the longest counts."""
    longest = ""
    base = ""
    for file in (*_user_files(), os.path.join(git_folder, "config")):
        for section, subsection, name, value in _with_includes(file, git_folder):
            if section == "url" and name == "insteadof" and url.startswith(value) and len(value) > len(longest):
                longest = value
                base = subsection
    return base + url.removeprefix(longest)


def wildcard_matches(pattern: str, text: str) -> bool:
    """Match `*` and `?`. `fnmatch` would import `re`, which takes a fifth of a hook's time."""
    reached = {0}
    for sign in pattern:
        if sign == "*" and reached:
            reached = set(range(min(reached), len(text) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(text) and sign in ("?", text[at])}
    return len(text) in reached


def _user_files() -> list[str]:
    system = os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")
    if named := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [system, named]
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return [system, os.path.join(folder, "git", "config"), os.path.expanduser("~/.gitconfig")]


def _with_includes(file: str, git_folder: str, depth: int = 0) -> list[Setting]:
    found = []
    for setting in _settings(file):
        section, condition, name, value = setting
        is_included = section == "include" or (section == "includeif" and _holds(condition, git_folder))
        if is_included and name == "path" and depth < _MOST_DEPTH:
            included = os.path.join(os.path.dirname(file), os.path.expanduser(value))
            found += _with_includes(included, git_folder, depth + 1)
        else:
            found.append(setting)
    return found


def _holds(condition: str, git_folder: str) -> bool:
    """Decide an `includeIf` on the repository's place. Other conditions are taken not to hold."""
    kind, _, pattern = condition.partition(":")
    if pattern.startswith("~/"):
        pattern = os.path.realpath(os.path.expanduser("~")) + pattern[1:]
    if not pattern.startswith("/"):
        pattern = f"*/{pattern}"
    if pattern.endswith("/"):
        pattern += "*"
    if kind == "gitdir/i":
        return wildcard_matches(pattern.lower(), git_folder.lower())
    return kind == "gitdir" and wildcard_matches(pattern, git_folder)


def _settings(file: str) -> list[Setting]:
    found = []
    section = ""
    subsection = ""
    for line in map(str.strip, read_text(file).split("\n")):
        if line.startswith("["):
            section, _, quoted = line[1:].partition('"')
            section = section.partition("]")[0].strip().lower()
            subsection = quoted.partition('"')[0]
        elif "=" in line:
            name, _, value = line.partition("=")
            found.append((section, subsection, name.strip().lower(), _value(value.strip())))
    return found


def _value(text: str) -> str:
    if text.startswith('"'):
        return text[1:].partition('"')[0]
    return text.partition(" #")[0].partition(" ;")[0].strip()
