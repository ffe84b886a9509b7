"""A remote's address as a key, and the spellings that the common hosts have for one repository."""

from hub.home.light import re

PATH_KEY = "path:"
PUBLIC_HOSTS = frozenset(("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "dev.azure.com", "git.sr.ht"))

_SIDE_DOORS = {  # for SSH on port 443
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_AZURE_SSH = ("ssh.dev.azure.com", "vs-ssh.visualstudio.com")
_BITBUCKET_SERVER_PREFIXES = (["scm"], ["bitbucket", "scm"], ["stash", "scm"], ["git", "scm"])


def remote_key(url: str) -> str | None:
    """Return `host/path` in lower case, without scheme, credentials, port or `.git`; None for a local remote."""
    host, path = _usual_remote(url) or _any_remote(url) or ("", "")
    if not host:
        return None
    return f"{host}/{path.strip('/').lower().removesuffix('.git')}".lower()


def usual_key(key: str) -> str:
    """Return the one key that stands for all spellings of a repository. Keys are compared in this form."""
    host, _, path = key.lower().partition("/")
    if not path:
        return key
    host = host.removeprefix("www.").removesuffix(".")
    host = _SIDE_DOORS.get(host, host)
    steps = [step for step in path.split("/") if step]
    if host == "dev.azure.com" or host in _AZURE_SSH or host.endswith(".visualstudio.com"):
        return _azure_key(host, steps) or key
    has_subgroups = host in PUBLIC_HOSTS or "gitlab" in host  # one of which may be called `scm`
    if steps[:-2] in _BITBUCKET_SERVER_PREFIXES and not has_subgroups:
        steps = steps[-2:]
    return "/".join([host, *steps])


def host_of(key: str) -> str:
    return key.partition("/")[0]


def is_remote_key(key: str) -> bool:
    return "/" in key


def _azure_key(host: str, steps: list[str]) -> str | None:
    names = [step for step in steps if step not in ("_git", "_optimized", "_full")]
    if host in _AZURE_SSH:
        names = names[1:]  # after `v3`
    elif host != "dev.azure.com":
        names = [host.partition(".")[0], *(name for name in names if name != "defaultcollection")]
    if len(names) == 2:  # a repository that has its project's name
        names.append(names[1])
    if len(names) != 3:
        return None
    organisation, project, repository = names
    return f"dev.azure.com/{organisation}/{project}/_git/{repository}".replace(" ", "%20")


def _usual_remote(url: str) -> tuple[str, str] | None:
    """Split the two commonest forms without an expression, which a hook has no time for."""
    for start, separator in (("https://", "/"), ("git@", ":")):
        host, _, path = url.removeprefix(start).partition(separator)
        is_plain = host.replace(".", "").replace("-", "").isalnum() and "@" not in path and path[:1].isalnum()
        if url.startswith(start) and is_plain:
            return host, path
    return None


def _any_remote(url: str) -> tuple[str, str] | None:
    match = re.match(r"\w[\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.+)|(?:[^/@]*@)?([^/:]+):(?!//)(.+)", url)
    if match is None:
        return None
    host, path = filter(None, match.groups())
    return host, path
