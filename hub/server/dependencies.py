"""What a handler gets by naming it: `home`, `store`, `place`, `actor` and `form`."""

from typing import Any

from litestar import Request
from litestar.datastructures import State
from litestar.di import Provide

from hub.home.paths import Home
from hub.home.projects import Place, locate
from hub.server.forms import read_form
from hub.store.database import Store


def _home(state: State) -> Home:
    home: Home = state.home
    return home


def _store(state: State) -> Store:
    store: Store = state.store
    return store


def _place(state: State) -> Place:
    return locate(state.home, state.folder)


def _actor(request: Request[Any, Any, Any]) -> str:
    return str(request.state.caller.name)


DEPENDENCIES = {
    "home": Provide(_home, sync_to_thread=False),
    "store": Provide(_store, sync_to_thread=False),
    "place": Provide(_place, sync_to_thread=True),
    "actor": Provide(_actor, sync_to_thread=False),
    "form": Provide(read_form),
}
