"""Run by `hub.store.migrate`, which hands over an open connection, or by `alembic revision --autogenerate`."""

from alembic import context
from sqlalchemy import Connection
from sqlmodel import SQLModel

import hub.store.tables
import hub.store.team_tables  # noqa: F401
from hub.home.paths import find_home
from hub.store.database import Store, database_url


def run(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=SQLModel.metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()


if "connection" in context.config.attributes:
    run(context.config.attributes["connection"])
else:
    home = find_home()
    with Store(home, database_url(home)) as store, store.engine.begin() as own:
        run(own)
