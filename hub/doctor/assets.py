"""Whether the assets are well formed, by the limits that Chain Hub and the clients set."""

import os
import re
from collections.abc import Iterator
from typing import Any

from hub.errors import HubError
from hub.home import layout
from hub.home.assets import Asset, Assets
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
    "When to Use",
    "NOT When to Use",
    "AI Execution Guidelines",
    "Process",
    "Output",
    "Verification Checklist",
    "Related Skills",
    "Related Workflows",
)
_SKILL_LISTS = ("chain_hub", "personal", "cli_packages", "packs", "community")
_REGISTRY = layout.SKILLS_REGISTRY.relative()


def asset_diagnoses(home: Home) -> Iterator[Diagnosis]:
    try:
        assets = Assets(home)
    except HubError as error:
        yield Diagnosis.of_error(layout.PROTECTED_REGISTRY.relative(), error)
        return
    yield from _empty_skill_folders(home, assets)
    for asset, file in assets.files.items():
        try:
            yield from _content_diagnoses(asset, file, read_verbatim(home.path(file)) or "")
        except HubError as error:
            yield Diagnosis.of_error(file, error)
    try:
        yield from _registry_diagnoses(home, assets)
    except HubError as error:
        yield Diagnosis.of_error(_REGISTRY, error)


def _empty_skill_folders(home: Home, assets: Assets) -> Iterator[Diagnosis]:
    skills = layout.SKILLS.path(home)
    for name in names_in(skills):
        folder = os.path.join(skills, name)
        is_skill = os.path.isdir(folder) and not name.startswith((".", "_"))
        if is_skill and Asset("skill", name) not in assets.files:
            yield Diagnosis(home.relative(folder), "error", "It has no SKILL.md.", "Add one, or remove the folder.")


def _content_diagnoses(asset: Asset, file: str, text: str) -> Iterator[Diagnosis]:
    front_matter, body = split_front_matter(text)
    # Rules for other editors have front matter such as `globs: *.py`, which is no YAML and need not be.
    fields = {} if asset.kind == "rule" else load_mapping(front_matter or "")
    for key in _NEEDED_KEYS.get(asset.kind, ()):
        if not fields.get(key):
            remedy = "Add it between two `---` lines at the top."
            yield Diagnosis(file, "error", f"Its front matter has no `{key}`.", remedy)
    limit = _MOST_CHARACTERS.get(asset.kind)
    if limit and len(text) > limit:
        yield Diagnosis(file, "error", f"It is over {limit:,} characters.", "Shorten or split it.")
    if asset.kind == "workflow":
        yield from _workflow_diagnoses(file, body)
    if asset.kind == "skill":
        yield from _skill_diagnoses(asset, file, fields, body)


def _workflow_diagnoses(file: str, body: str) -> Iterator[Diagnosis]:
    missing = [title for title in _WORKFLOW_HEADINGS if f"## {title}".lower() not in body.lower()]
    if missing:
        yield Diagnosis(file, "warning", f"It has no section on: {', '.join(missing)}.", "Add those that apply.")


def _skill_diagnoses(asset: Asset, file: str, fields: dict[str, Any], body: str) -> Iterator[Diagnosis]:
    name = str(fields.get("name", ""))
    if not name:
        return
    is_kebab_case = name == name.lower() and re.fullmatch(r"[^\W_]+(?:-[^\W_]+)*", name)
    if len(name) > 64 or not is_kebab_case:
        detail = f"The name {name!r} is not kebab-case of at most 64 characters."
        yield Diagnosis(file, "error", detail, "Rename it.")
    elif name != asset.slug:
        yield Diagnosis(file, "warning", f"The name {name!r} differs from its folder.", "Make them the same.")
    if len(fields.get("description", "")) > 1024:
        yield Diagnosis(file, "error", "Its description is over 1,024 characters.", "Shorten it.")
    if body.count("\n") > 500 or len(body.encode()) > 50_000:
        yield Diagnosis(file, "warning", "It is over 500 lines or 50,000 bytes.", "Move detail to files beside it.")


def _registry_diagnoses(home: Home, assets: Assets) -> Iterator[Diagnosis]:
    text = read_verbatim(layout.SKILLS_REGISTRY.path(home))
    if text is None:
        yield Diagnosis(_REGISTRY, "warning", "It is missing.", "Run `chain init`.")
        return
    listed = _listed_skills(load_mapping(text))
    for slug in sorted(set(listed)):
        if listed.count(slug) > 1:
            yield Diagnosis(_REGISTRY, "error", f"{slug} is listed twice.", "Keep one.")
        switched_off = os.path.join(layout.SKILLS.path(home), f".deactivated-{slug}")
        if not assets.exists(Asset("skill", slug)) and not os.path.isdir(switched_off):
            yield Diagnosis(_REGISTRY, "error", f"{slug} has no folder in skills/.", "Remove it from the list.")
    for asset in assets.files:
        if asset.kind == "skill" and asset.slug not in listed and asset not in assets.protected:
            detail = f"The skill {asset.slug} is not listed."
            yield Diagnosis(_REGISTRY, "warning", detail, "Add it under `personal`.")


def _listed_skills(registry: dict[str, Any]) -> list[str]:
    listed: list[str] = []
    for name in _SKILL_LISTS:
        if isinstance(registry.get(name), list):
            listed.extend(map(str, registry[name]))
    return listed
