"""The switch for automation: the schedule, and the routes that do many things in one go."""

from hub.errors import Forbidden
from hub.home.paths import Home
from hub.home.settings import load_settings

ENGINE = "advanced.experimentalEngine"


def require_engine(home: Home) -> None:
    if not load_settings(home)[ENGINE]:
        remedy = f"Turn it on in Settings → Advanced, or run `chain config set {ENGINE} true`."
        raise Forbidden("engine_off", f"The setting {ENGINE} is off.", remedy)
