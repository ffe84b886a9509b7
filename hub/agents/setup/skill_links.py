"""Links from a client's skills folder to the home's skills, so that an approved lesson in one is seen at once."""

import os
from pathlib import Path

from hub.agents.setup.plan import SetupPlan
from hub.clients.setup import Setup
from hub.home import layout
from hub.home.files import names_in
from hub.home.paths import Home, bundled, is_within, with_tilde


def plan_links(plan: SetupPlan, client: Setup, home: Home, earlier_home: str | None, *, wanted: bool) -> None:
    if is_within(str(client.skills), home.root):
        return  # the whole folder is a link into the home, as Chain Hub makes it
    our_folders = _skill_folders(home)
    if earlier_home:
        our_folders += _skill_folders(Home(earlier_home))
    skills = _home_skills(home) if wanted else {}
    for name in sorted({*skills, *names_in(str(client.skills))}):
        link = client.skills / name
        leads_home = link.is_symlink() and os.path.dirname(os.readlink(link)) in our_folders
        if leads_home:
            plan.found(link)
        if leads_home and str(link) not in plan.theirs:
            plan.link(link, skills.get(name))
        elif name in skills:
            _plan_new_link(plan, client, link, skills[name])


def _plan_new_link(plan: SetupPlan, client: Setup, link: Path, skill: str) -> None:
    """Link a skill, unless the user has one of that name or a command of Chain's is about to take it."""
    for place in (link, *client.other_skills(link.name)):
        if os.path.lexists(place):
            if place.resolve() != Path(skill).resolve():
                plan.notes.append(f"The skill `{link.name}` was not linked: {with_tilde(str(place))} is already there.")
            return
    if not any(link in change.path.parents for change in plan.changes):
        plan.link(link, skill)


def _home_skills(home: Home) -> dict[str, str]:
    # The bundled ones count before they are copied, so that a dry run on a new machine shows their links.
    skills = {name: os.path.join(layout.SKILLS.path(home), name) for name in names_in(bundled("skills"))}
    for folder in _skill_folders(home):
        for name in names_in(folder):
            skill = os.path.join(folder, name)
            if not name.startswith((".", "_")) and os.path.isfile(os.path.join(skill, "SKILL.md")):
                skills[name] = skill
    return skills


def _skill_folders(home: Home) -> list[str]:
    """Return the folders that hold skills. Of two skills with one name, the later is linked."""
    return [os.path.join(layout.CORE.path(home), "skills"), layout.SKILLS.path(home)]
