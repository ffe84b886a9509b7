"""Send the shared captures to the team hub, and fetch its learnings. It is safe to repeat or interrupt.

It also runs by itself: when an agent's session starts, and every five minutes while `chain hub` runs.

Examples:
  chain sync
  chain sync --again     send everything anew, to a hub that was restored
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json, warn
from hub.errors import HubError
from hub.home.paths import Home
from hub.home.text import counted
from hub.team.sync import required_remote, sync


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--again", action="store_true", help="also send what was sent before; it counts once")
    parser.add_argument("--quiet", action="store_true", help="print nothing, and leave it to a sync that is running")


def run(home: Home, args: Namespace) -> int:
    if args.quiet and not args.json:
        try:
            sync(home, again=args.again, wait=False)
        except BlockingIOError:
            pass  # another sync is running
        except HubError:
            return 1  # `chain remote` and `chain doctor` show it
        return 0
    from hub.cli.progress import progress_bar

    synced = sync(home, again=args.again, stage=progress_bar)
    for cause in synced.refused:
        warn(f"The hub refused {cause}")
    for problem in synced.problems:
        warn(problem)
    if args.json:
        say_json(asdict(synced))
    else:
        votes = f" and {counted(synced.votes, 'vote')}" if synced.votes else ""
        removed = f", removed {synced.removed:,}" if synced.removed else ""
        mark = "!" if synced.problems else "✓"
        fetched = counted(synced.fetched, "learning")
        say(f"{mark} Sent {counted(synced.sent, 'capture')}{votes}; fetched {fetched}{removed}.")
        remote = required_remote(home)
        if not (remote.projects or remote.hub_wide):
            say("  Nothing is shared yet. `chain remote share PROJECT` chooses what is sent.")
    return 1 if synced.refused or synced.problems else 0
