"""Choose the team hub, and which captures go there. None does until you share it. With no action: how things stand.

A shared capture is reviewed on the team hub. It makes no proposal here, unless its destination is the repository.
`set` takes the token from CHAIN_TOKEN, or asks for it.

Examples:
  chain remote set https://chain.example.com
  chain remote share shop         `.` is the project that you are in
  chain remote share --hub-wide
  chain remote unshare shop
  chain remote unset              leave, and remove the team's learnings here
"""

import getpass
import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import asdict
from urllib.parse import urlsplit

from hub.cli.output import interactive, say, say_json, warn
from hub.errors import HubError, Invalid
from hub.home.paths import Home
from hub.home.projects import locate
from hub.home.text import counted
from hub.team.client import clean_url
from hub.team.membership import Membership, has_remote_key, join, leave, membership, set_share


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action")
    actions.add_parser("show", help="the hub, what is shared, and the last sync")
    choose = actions.add_parser("set", help="choose the hub, or renew the token", description=__doc__)
    choose.add_argument("url", metavar="URL")
    purposes = {"share": "send these captures, earlier ones too", "unshare": "send no more of them"}
    for action, purpose in purposes.items():
        sharing = actions.add_parser(action, help=purpose, description=__doc__)
        which = sharing.add_mutually_exclusive_group(required=True)
        which.add_argument("project", nargs="?", metavar="PROJECT")
        which.add_argument("--hub-wide", action="store_true", help="captures that belong to no project")
    actions.add_parser("unset", help="leave the hub")


def run(home: Home, args: Namespace) -> None:
    done = ""
    if args.action == "set":
        done = _set(home, args.url)
    elif args.action == "unset":
        done = f"✓ Left {leave(home).url}. Its learnings are gone from this machine; what was sent stays there."
    elif args.action in ("share", "unshare"):
        done = _share(home, args.project, args.action == "share")
    member = membership(home)
    if args.json:
        say_json(asdict(member) if member else None)
        return
    if done:
        say(done)
    if member:
        _show(member)
    elif not done:
        say("This machine has no team hub. `chain remote set URL` chooses one.")


def _set(home: Home, given: str) -> str:
    url = clean_url(given)
    if url.startswith("http:") and urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1"):
        warn("Warning: without https, the token and the captures cross the network unencrypted.")
    answer = join(home, url, _token())
    if isinstance(answer, HubError):
        warn(f"Warning: {answer.cause} The token is saved unchecked.")
        return "✓ Saved."
    return f"✓ The hub knows this machine as {answer.name} ({answer.role})."


def _token() -> str:
    token = os.environ.get("CHAIN_TOKEN", "")
    if not token and interactive():
        with suppress(EOFError):
            token = getpass.getpass("Token: ")
    if not token.strip():
        raise Invalid("no_token", "No token was given.", "Set CHAIN_TOKEN, or run this in a terminal to be asked.")
    return token


def _share(home: Home, name: str | None, shared: bool) -> str:
    project = set_share(home, locate(home), name, shared=shared)
    which = f"Captures of {project.name}" if project else "Hub-wide captures"
    if project and shared and not has_remote_key(project):
        warn(f"Warning: {project.name} has no git remote, so the hub cannot tell that others' clones are the same.")
    if shared:
        return f"✓ {which} go to the team, earlier ones too."
    return f"✓ {which} stay on this machine from now on."


def _show(member: Membership) -> None:
    shared = list(member.projects)
    if member.hub_wide:
        shared.append("hub-wide captures")
    say(f"  Hub        {member.url}")
    say(f"  Shared     {', '.join(shared) or 'nothing; `chain remote share PROJECT` chooses'}")
    say(f"  To send    {counted(member.unsent, 'capture')}")
    say(f"  Held here  {counted(member.learnings, 'learning')}")
    say(f"  Last sync  {member.synced_at or 'never; `chain sync` does it now'}")
    if member.error:
        say(f"  Since then {member.error}")
