"""Whether the assets are well formed, by the limits that Chain Hub and the clients set."""

import os
import re
from collections.abc import Iterator

from hub.errors import HubError
from hub.home.assets import SKILLS_REGISTRY, Asset, Assets
from hub.home.diagnosis import Diagnosis
from hub.home.files import names_in, read_verbatim
from hub.home.paths import Home
from hub.home.yaml_text import load_mapping, split_front_matter

_MOST_CHARACTERS = {"workflow": 12_000, "agent": 20_000, "rule": 50_000}
_NEEDED_KEYS = {
    "skill": ("name", "description"),
    "workflow": ("description", "version"),
    "agent": ("name", "description"),
}
_WORKFLOW_HEADINGS = (
    *("When to Use", "NOT When to Use", "AI Execution Guidelines", "Process", "Output"),
    *("Verification Checklist", "Related Skills", "Related Workflows"),
)
_SKILL_LISTS = ("chain_hub", "personal", "cli_packages", "packs", "community")


def asset_checks(home: Home) -> list[Diagnosis]:
    try:
        assets = Assets(home)
    except HubError as error:
        return [Diagnosis("core/registry.yaml", "error", error.cause, error.remedy)]
    checks = [
        Diagnosis(f"skills/{name}", "error", "It has no SKILL.md.", "Add one, or remove the folder.")
        for name in names_in(home.path("skills"))
        if not name.startswith((".", "_")) and os.path.isdir(home.path("skills", name))
        if Asset("skill", name) not in assets.files
    ]
    for asset, file in assets.files.items():
        try:
            checks += _content_checks(asset, file, read_verbatim(home.path(file)) or "")
        except HubError as error:
            checks.append(Diagnosis(file, "error", error.cause, error.remedy))
    try:
        checks += _registry_checks(home, assets)
    except HubError as error:
        checks.append(Diagnosis(SKILLS_REGISTRY, "error", error.cause, error.remedy))
    return checks


def _content_checks(asset: Asset, file: str, text: str) -> Iterator[Diagnosis]:
    front_matter, body = split_front_matter(text)
    # Rules for other editors have front matter such as `globs: *.py`, which is no YAML and need not be.
    fields = {} if asset.kind == "rule" else load_mapping(front_matter or "")
    for key in _NEEDED_KEYS.get(asset.kind, ()):
        if not fields.get(key):
            yield Diagnosis(
                file, "error", f"Its front matter has no `{key}`.", "Add it between two `---` lines at the top."
            )
    if len(text) > _MOST_CHARACTERS.get(asset.kind, len(text)):
        yield Diagnosis(
            file, "error", f"It is over {_MOST_CHARACTERS[asset.kind]:,} characters.", "Shorten or split it."
        )
    if asset.kind == "workflow":
        missing = [title for title in _WORKFLOW_HEADINGS if f"## {title}".lower() not in body.lower()]
        if missing:
            yield Diagnosis(file, "warning", f"It has no section on: {', '.join(missing)}.", "Add those that apply.")
    if asset.kind == "skill" and (name := str(fields.get("name", ""))):
        if len(name) > 64 or not re.fullmatch(r"[^\W_]+(?:-[^\W_]+)*", name) or name != name.lower():
            yield Diagnosis(
                file, "error", f"The name {name!r} is not kebab-case of at most 64 characters.", "Rename it."
            )
        elif name != asset.slug:
            yield Diagnosis(file, "warning", f"The name {name!r} differs from its folder.", "Make them the same.")
        if len(fields.get("description", "")) > 1024:
            yield Diagnosis(file, "error", "Its description is over 1,024 characters.", "Shorten it.")
        if body.count("\n") > 500 or len(body.encode()) > 50_000:
            yield Diagnosis(file, "warning", "It is over 500 lines or 50,000 bytes.", "Move detail to files beside it.")


def _registry_checks(home: Home, assets: Assets) -> Iterator[Diagnosis]:
    if (text := read_verbatim(home.path(SKILLS_REGISTRY))) is None:
        yield Diagnosis(SKILLS_REGISTRY, "warning", "It is missing.", "Run `chain init`.")
        return
    registry = load_mapping(text)
    lists = (registry.get(name) for name in _SKILL_LISTS)
    listed = [str(slug) for slugs in lists if isinstance(slugs, list) for slug in slugs]
    for slug in sorted(set(listed)):
        if listed.count(slug) > 1:
            yield Diagnosis(SKILLS_REGISTRY, "error", f"{slug} is listed twice.", "Keep one.")
        switched_off = os.path.isdir(home.path("skills", f".deactivated-{slug}"))
        if not assets.exists(Asset("skill", slug)) and not switched_off:
            yield Diagnosis(SKILLS_REGISTRY, "error", f"{slug} has no folder in skills/.", "Remove it from the list.")
    for asset in assets.files:
        if asset.kind == "skill" and asset.slug not in listed and asset not in assets.protected:
            yield Diagnosis(
                SKILLS_REGISTRY, "warning", f"The skill {asset.slug} is not listed.", "Add it under `personal`."
            )
