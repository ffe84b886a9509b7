"""Taking a person's word on whether a checkout is a project that is linked already."""

from hub.home.doubts import Doubt
from hub.home.paths import Home
from hub.home.project_links import link_folder, set_apart
from hub.home.projects import Place
from hub.pipeline.destinations.linking import join_records


def settle_doubt(home: Home, folder: str, place: Place, doubt: Doubt, *, is_same: bool) -> None:
    """Record the answer. The caller then links the folder, which delivers the rules that now hold there."""
    if is_same and place.project:
        join_records(home, place.project.id, doubt.project.id)
    elif is_same:
        link_folder(home, folder, same_as=doubt.project.id)
    elif not place.project:
        set_apart(home, folder)
