"""Links from a client's skills folder to the home's skills, so that an approved lesson in one is seen at once."""

import os
from pathlib import Path

from hub.agents.clients import Client
from hub.agents.setup.plan import SetupPlan
from hub.home.files import names_in
from hub.home.paths import Home, bundled, is_within, with_tilde

_SKILL_FOLDERS = ("core/skills", "skills")  # of two skills with one name, the later is linked


def plan_links(plan: SetupPlan, client: Client, home: Home, earlier_home: str | None, *, wanted: bool) -> None:
    if is_within(str(client.skills), home.root):
        return  # the whole folder is a link into the home, as Chain Hub makes it
    sources = {os.path.join(root, folder) for root in (home.root, earlier_home) if root for folder in _SKILL_FOLDERS}
    skills = _home_skills(home) if wanted else {}
    for name in sorted({*skills, *names_in(str(client.skills))}):
        link, skill = client.skills / name, skills.get(name)
        into_home = link.is_symlink() and os.path.dirname(os.readlink(link)) in sources
        if into_home:
            plan.found(link)
        places = [link, *(folder / name for folder in client.other_skill_folders)]
        if into_home and str(link) not in plan.theirs:
            plan.link(link, skill)
        elif skill and (taken := next((place for place in places if os.path.lexists(place)), None)):
            if taken.resolve() != Path(skill).resolve():
                plan.notes.append(f"The skill `{name}` was not linked: {with_tilde(str(taken))} is already there.")
        elif skill and not any(link in change.path.parents for change in plan.changes):
            plan.link(link, skill)


def _home_skills(home: Home) -> dict[str, str]:
    # The bundled ones count before they are copied, so that a dry run on a new machine shows their links.
    skills = {name: home.path("skills", name) for name in names_in(bundled("skills"))}
    for folder in _SKILL_FOLDERS:
        for name in names_in(home.path(folder)):
            if not name.startswith((".", "_")) and os.path.isfile(home.path(folder, name, "SKILL.md")):
                skills[name] = home.path(folder, name)
    return skills
