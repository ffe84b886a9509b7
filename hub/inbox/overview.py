"""A reflection's Markdown overview. It is for people: generate reads the archive instead."""

from collections import defaultdict
from collections.abc import Iterator

from hub.home.clock import iso
from hub.home.text import counted, one_line
from hub.inbox.record import Capture


def overview_sections(captures: list[Capture]) -> Iterator[str]:
    """Yield the overview in pieces, which spares joining and encoding a large one at once."""
    yield f"# Learnings distill (draft)\n\nGenerated: `{iso()}`\nEvents: **{len(captures)}**\n\n"
    yield "Nothing here is in force yet. `chain review` or `chain hub` shows the proposals.\n\n---\n"
    for (slug, target), by_project in sorted(_bullets(captures).items()):
        total = sum(map(len, by_project.values()))
        title = one_line(f"## {target.capitalize()} `{slug}` ({counted(total, 'event')})")
        yield f"\n{title}\n"
        for project, bullets in sorted(by_project.items()):
            heading = one_line(f"### Project {project}") if project else "### Hub-wide"
            yield "\n".join(["", heading, "", *bullets, ""])


def _bullets(captures: list[Capture]) -> dict[tuple[str, str], dict[str, list[str]]]:
    """Return a bullet for each capture, by the asset's slug and kind and then by project."""
    groups: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for capture in captures:
        slug = capture["skill_slug"]
        target = capture.get("target", "skill" if slug else "rule")
        project = capture.get("repo_hint", "")
        when = f" ({capture['ts']})" if "ts" in capture else ""
        tag = f" _repo:{project}_" if project else ""
        bullet = f"- **{capture['event']}**{when}{tag}: {capture['summary']}"
        if "\n" in bullet or "\r" in bullet:
            bullet = one_line(bullet)
        groups[slug or "general", target][project].append(bullet)
    return groups
