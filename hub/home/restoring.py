"""Whether a restore was stopped midway, which the hub, `doctor` and sessions all have to know."""

import os

from hub.errors import Refused
from hub.home import layout
from hub.home.paths import Home

PLAN = "plan.json"  # it lies in a restore's folder from the moment that the home may be touched


def is_half_restored(home: Home) -> bool:
    folders = [layout.RESTORING.path(home, name) for name in layout.RESTORING.names(home)]
    return any(os.path.exists(os.path.join(folder, PLAN)) for folder in folders)


def half_restored(home: Home) -> Refused:
    cause = f"A restore into {home.root} was stopped midway, so a part of the home is missing."
    return Refused("half_restored", cause, "Run the same `chain restore` again, or `chain doctor --fix`, to finish it.")
