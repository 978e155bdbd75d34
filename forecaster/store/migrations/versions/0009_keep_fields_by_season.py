"""Keep each field's facts by season"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "field_seasons",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("season", sa.SmallInteger(), nullable=False),
        sa.Column("facts", sa.Text(), nullable=False),
        sa.Column("assumed", sa.Boolean(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=True),
        sa.Column("first_seen", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("site", "season", name=op.f("pk_field_seasons")),
        sqlite_with_rowid=False,
    )
