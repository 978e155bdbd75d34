"""Note who has had the weekly bulletin"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "bulletins",
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("week", sa.Integer(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("week_before", sa.Integer(), nullable=False),
        sa.Column("notes_before", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("person", name=op.f("pk_bulletins")),
    )
