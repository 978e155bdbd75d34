"""Condense each site's levels by season. The next night fills it from the stored risks."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "season_levels",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("through", sa.Date(), nullable=False),
        sa.Column("valid_through", sa.Date(), nullable=False),
        sa.Column("seasons", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("site", name=op.f("pk_season_levels")),
    )
