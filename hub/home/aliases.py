"""Where a remote really leads on this machine, after git's `insteadOf` and SSH's host aliases. Nothing is contacted."""

import os

from hub.home.addresses import PUBLIC_HOSTS, host_of, remote_key, usual_key
from hub.home.files import names_in
from hub.home.git_config import read_text, rewritten, wildcard_matches

_MOST_DEPTH = 5  # of includes


def keys_behind(url: str, written: str, git_folder: str) -> list[str]:
    """Return the keys that other machines may know this remote by, the best last. `written` is its key as it stands."""
    real = _real_key(rewritten(url, git_folder))
    if real is None or usual_key(real) == usual_key(written) or host_of(real) in ("localhost", "127.0.0.1"):
        return [written]  # a tunnel's end says nothing about where it leads
    if host_of(usual_key(real)) in PUBLIC_HOSTS or not _is_domain(host_of(written)):
        return [real]
    # The company's name for its server, perhaps led to a gateway or a mirror.
    return [real, written] if _is_domain(host_of(real)) else [written]


def _is_domain(host: str) -> bool:
    return "." in host and host.rpartition(".")[2].isalpha()


def _real_key(url: str) -> str | None:
    key = remote_key(url)
    scheme, has_scheme, _ = url.partition("://")
    if key is None or (has_scheme and "ssh" not in scheme):
        return key
    host, _, path = key.partition("/")
    named = _host_name(os.path.expanduser("~/.ssh/config"), host) or host
    return f"{named.replace('%h', host)}/{path}"


def _host_name(file: str, host: str, depth: int = 0) -> str | None:
    """Return the first `HostName` that applies to the host, as SSH does."""
    applies = True
    for keyword, *values in filter(None, map(_words, read_text(file).split("\n"))):
        if keyword == "host":
            applies = _is_named(host, values)
        elif keyword == "match":
            is_by_name = len(values) == 2 and values[0].lower() in ("host", "originalhost")
            applies = values == ["all"] or (is_by_name and _is_named(host, values[1].split(",")))
        elif applies and keyword == "hostname" and values:
            return values[0].lower()
        elif applies and keyword == "include" and depth < _MOST_DEPTH:
            for included in _included_files(values):
                if named := _host_name(included, host, depth + 1):
                    return named
    return None


def _words(line: str) -> list[str]:
    """Return a line's keyword in lower case, and its values."""
    words = []
    for position, piece in enumerate(line.replace("=", " ", 1).partition("#")[0].split('"')):
        words += [piece] if position % 2 else piece.split()
    return [words[0].lower(), *words[1:]] if words else []


def _is_named(host: str, patterns: list[str]) -> bool:
    matching = [pattern for pattern in patterns if wildcard_matches(pattern.lower().removeprefix("!"), host)]
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def _included_files(patterns: list[str]) -> list[str]:
    files = []
    for pattern in patterns:
        files += _expanded(os.path.join(os.path.expanduser("~/.ssh"), os.path.expanduser(pattern)))
    return files


def _expanded(pattern: str) -> list[str]:
    if "*" not in pattern and "?" not in pattern:
        return [pattern]
    above, last = os.path.split(pattern)
    paths = []
    for folder in _expanded(above):
        names = names_in(folder) if os.access(folder, os.R_OK) else []
        paths += [os.path.join(folder, name) for name in names if wildcard_matches(last, name)]
    return paths
