"""How firmly a rule is enforced: the values of `enforce`. Flags, forms and notes all follow this table."""


class Level:
    def __init__(self, name: str, label: str, *, stops: bool) -> None:
        self.name = name
        self.label = label  # for a form or a prompt
        self.stops = stops  # whether a breach is refused


REMIND = Level("remind", "Remind the agent", stops=False)
BLOCK = Level("block", "Block the command", stops=True)

LEVELS = {level.name: level for level in (REMIND, BLOCK)}


def stops(name: str) -> bool:
    """Whether the level with this name refuses a breach. An unknown one only reminds."""
    return LEVELS.get(name, REMIND).stops
