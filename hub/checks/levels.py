"""How firmly a rule is enforced: the values of `enforce`. Flags, forms and notes all follow this table."""


class Level:
    def __init__(self, name: str, label: str, *, stops: bool, stops_again: bool) -> None:
        self.name = name
        self.label = label  # for a form or a prompt
        self.stops = stops  # whether a breach is refused
        self.stops_again = stops_again  # whether it is still refused when the agent repeats it knowingly


REMIND = Level("remind", "Remind the agent", stops=False, stops_again=False)
PAUSE = Level("pause", "Stop the agent once", stops=True, stops_again=False)
BLOCK = Level("block", "Stop the agent every time", stops=True, stops_again=True)

LEVELS = {level.name: level for level in (REMIND, PAUSE, BLOCK)}
FOR_ACCEPTED_CHECK = PAUSE


def stops(name: str, *, again: bool = False) -> bool:
    """Return whether the level refuses a breach, or with `again` one that it has refused. An unknown one reminds."""
    level = LEVELS.get(name, REMIND)
    return level.stops_again if again else level.stops
