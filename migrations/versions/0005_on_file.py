"""The hand-written rule that a proposal adopts, the file of the one that it replaces, and what a merge changed."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("proposal", sa.Column("adopts", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("proposal", sa.Column("replaced_file", sa.String(), nullable=True))
    op.add_column("proposal", sa.Column("before_merge", sa.JSON(), nullable=False, server_default="{}"))
