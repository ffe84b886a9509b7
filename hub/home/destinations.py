"""The places where an approved lesson can be written: their names, and plain facts about each.

`chain capture` imports this, so it imports nothing. How each one is found is in `pipeline/destinations/`.
"""

# What a person names to place a lesson in a destination.
BY_ASSET = "asset"
BY_PROJECT = "project"
BY_FILE = "file"


class Destination:
    def __init__(
        self,
        name: str,
        label: str,
        phrase: str,
        *,
        placed_by: str,
        heading: str = "Agent Learnings",
        on_team_hub: bool = False,
        is_committed: bool = False,
        needs_confirmation: bool = False,
    ) -> None:
        self.name = name  # as it is stored, and typed after --destination
        self.label = label  # for a form or a menu
        self.phrase = phrase  # for a sentence: "It adds one lesson in …"
        self.placed_by = placed_by
        self.heading = heading  # of the section that holds its lines
        self.on_team_hub = on_team_hub
        self.is_committed = is_committed  # every clone reads its notes, so they hold nothing private
        self.needs_confirmation = needs_confirmation  # agents in every project read it


HUB = Destination(
    "hub",
    "Hub-wide asset",
    "an existing asset",
    placed_by=BY_ASSET,
    heading="Recent Learnings",
    on_team_hub=True,
)
MEMORY = Destination(
    "memory",
    "Project memory",
    "the project's memory",
    placed_by=BY_PROJECT,
    on_team_hub=True,
)
REPO = Destination(
    "repo",
    "The project's repository",
    "the repository",
    placed_by=BY_PROJECT,
    is_committed=True,
)
GLOBAL = Destination(
    "global",
    "Global instruction file",
    "a global instruction file",
    placed_by=BY_FILE,
    needs_confirmation=True,
)

DESTINATIONS = {each.name: each for each in (HUB, MEMORY, REPO, GLOBAL)}

IN_PROJECT = tuple(name for name, each in DESTINATIONS.items() if each.placed_by == BY_PROJECT)
CAPTURABLE = tuple(name for name, each in DESTINATIONS.items() if not each.needs_confirmation)
LOCAL_ONLY = tuple(name for name, each in DESTINATIONS.items() if not each.on_team_hub)
