"""Queue a lesson for later review. It is tagged with the project that you are in.

It works before `chain init`.

Examples:
  chain capture --event correction --summary "Use pnpm, never npm" \\
    --command "npm install"
  chain capture --event success --skill debug --hub-wide \\
    --summary "Reproduce it before reading any code"
"""

import os
from argparse import ArgumentParser, Namespace

from hub.cli.catalogue import add_scope_flags
from hub.cli.output import say, say_json
from hub.clients.registry import agent_from_environment
from hub.home import layout
from hub.home.paths import Home
from hub.home.projects import locate
from hub.inbox.capture import capture, origin_from_environment
from hub.inbox.fields import EVENTS, LIST_FIELDS, TARGETS
from hub.inbox.redact import MASK


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--event", required=True, type=str.lower, choices=EVENTS, help="what happened")
    add("--summary", required=True, help="the lesson, best as a rule")
    add("--said", metavar="TEXT", help="the user's own words, verbatim, if the summary is not theirs")
    add("--skill", dest="skill_slug", metavar="SLUG", help="the asset that it is about")
    add("--target", type=str.lower, choices=TARGETS, help="that asset's kind")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--repo", dest="repo_hint", metavar="NAME", help="tag another project")
    where.add_argument("--hub-wide", action="store_true", help="tag no project: the lesson holds everywhere")
    add("--details", metavar="TEXT", help="the story behind it")
    add_scope_flags(parser)
    add("--tag", dest="tags", action="append", metavar="TAG", help="a subject")
    add("--evidence", action="append", metavar="REF", help="a file, commit, task or address that shows it")


def run(home: Home, args: Namespace) -> None:
    names = ("event", "summary", "said", "skill_slug", "target", "repo_hint", "details", *LIST_FIELDS)
    given = {name: getattr(args, name) for name in names} | origin_from_environment()
    place = locate(home)
    record = capture(home, given, None if args.hub_wide else place)
    request = ""
    if agent := agent_from_environment():
        from hub.delivery.announcements import TELL_THE_USER, leave_announcement

        leave_announcement(home, record["summary"], client=agent, session=record.get("session_id"), place=place)
        request = TELL_THE_USER
    if args.json:
        say_json(record)
        return
    about = f" for {record.get('target', 'skill')} '{record['skill_slug']}'" if record["skill_slug"] else ""
    tagged = f"in project {record['repo_hint']}" if "repo_hint" in record else "hub-wide"
    say(f"✓ Captured {record['event']}{about}, {tagged} ({record['id']}). Next: chain review")
    if MASK in record["summary"] + record.get("details", "") + record.get("said", ""):
        say("  A secret in it was masked.")
    if "repo_hint" in record and "project_key" not in record:
        _say_if_it_stays(home, record["repo_hint"])
    if request:
        say(f"  {request}")


def _say_if_it_stays(home: Home, name: str) -> None:
    if not os.path.exists(layout.REMOTE.path(home)):
        return
    from hub.inbox.outbox import shared_namesake

    if project := shared_namesake(home, name):
        say(f"  A name alone sends nothing to the team. For that, capture in its folder or give --repo {project.id}.")
