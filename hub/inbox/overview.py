"""A draft's Markdown overview. It is for people: generate reads the archive instead."""

from collections import defaultdict

from hub.home.clock import iso
from hub.home.text import counted, one_line
from hub.inbox.record import Capture


def render_overview(captures: list[Capture]) -> str:
    groups: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for capture in captures:
        slug, project = capture["skill_slug"], capture.get("repo_hint", "")
        when = f" ({capture['ts']})" if "ts" in capture else ""
        tag = f" _repo:{project}_" if project else ""
        bullet = f"- **{capture['event']}**{when}{tag}: {capture['summary']}"
        bullet = one_line(bullet) if "\n" in bullet or "\r" in bullet else bullet
        groups[slug or "general", capture.get("target", "skill" if slug else "rule"), project].append(bullet)
    totals: defaultdict[tuple[str, str], int] = defaultdict(int)
    for (slug, target, _), bullets in groups.items():
        totals[slug, target] += len(bullets)
    lines = ["# Learnings distill (draft)", "", f"Generated: `{iso()}`", f"Events: **{len(captures)}**", ""]
    lines += ["Nothing here is in force yet. `chain review` or `chain hub` shows the proposals.", "", "---", ""]
    for (slug, target, project), bullets in sorted(groups.items()):
        if total := totals.pop((slug, target), 0):
            lines += [one_line(f"## {target.capitalize()} `{slug}` ({counted(total, 'event')})"), ""]
        lines += [one_line(f"### Project {project}") if project else "### Hub-wide", "", *bullets, ""]
    return "\n".join(lines)
