"""Count a run's cells"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("runs", sa.Column("cells", sa.Integer(), nullable=True))
    op.add_column("runs", sa.Column("silent_cells", sa.Integer(), nullable=True))
    op.add_column("runs", sa.Column("cell_levels", sa.JSON(), nullable=True))
