"""What Chain Hub already did with the captures in its archives. Its own files are only ever read."""

import re
from functools import cached_property

from hub.errors import HubError
from hub.home.files import read_json
from hub.home.text import folded
from hub.inbox.record import Capture
from hub.knowledge.bullets import hand_written
from hub.pipeline.destinations.routing import ASSET_HEADING
from hub.pipeline.proposals.snapshot import Snapshot


def is_chain_hub_archive(name: str) -> bool:
    return re.fullmatch(r"\d{4}-\d\d-\d\dT\d{4}Z", name) is not None


class ChainHubHistory:
    def __init__(self, now: Snapshot) -> None:
        self._now = now
        self._written: dict[str, set[str]] = {}

    def was_applied(self, capture: Capture) -> bool:
        file = self._file(capture)
        if file not in self._written:
            try:
                self._written[file] = _lessons(self._now.text(file) or "")
            except HubError:
                self._written[file] = set()
        return not self._written[file].isdisjoint(_forms(capture))

    def was_rejected(self, capture: Capture) -> bool:
        return not self._rejected.get(self._file(capture), set()).isdisjoint(_forms(capture))

    def _file(self, capture: Capture) -> str:
        return self._now.assets.lesson_file(self._now.assets.named(capture["skill_slug"]))

    @cached_property
    def _rejected(self) -> dict[str, set[str]]:
        lessons: dict[str, set[str]] = {}
        for name in ("proposals.json", "archived_proposals.json"):
            for old in read_json(self._now.home.path("learnings", "improve", name), []):
                if isinstance(old, dict) and old.get("status") == "rejected":
                    lessons.setdefault(str(old.get("target_path")), set()).update(_lessons(str(old.get("content"))))
        return lessons


def _lessons(text: str) -> set[str]:
    return {folded(bullet.rule) for bullet in hand_written(text, ASSET_HEADING)}


def _forms(capture: Capture) -> set[str]:
    """Chain Hub kept only a summary's first line, and cut it at three dashes."""
    first_line = capture["summary"].strip().partition("\n")[0]
    return {folded(capture["summary"]), folded(first_line), folded(first_line.partition("---")[0])}
