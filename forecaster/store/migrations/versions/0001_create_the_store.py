"""Create the store"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("as_of", sa.DateTime(), nullable=False),
        sa.Column("release", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("faults", sa.JSON(), nullable=False),
        sa.Column("sites", sa.Integer(), nullable=True),
        sa.Column("silent_sites", sa.Integer(), nullable=True),
        sa.Column("levels", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_runs")),
    )
    op.create_table(
        "weather_days",
        sa.Column("station", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("hours", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("station", "day", name=op.f("pk_weather_days")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "weather_files",
        sa.Column("station", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("station", name=op.f("pk_weather_files")),
    )
    op.create_table(
        "risks",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("disease", sa.Text(), nullable=False),
        sa.Column("hindsight", sa.Boolean(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.Column("moderate_from", sa.Double(), nullable=True),
        sa.Column("high_from", sa.Double(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.Column("model_version", sa.Text(), nullable=False),
        sa.Column("station", sa.Text(), nullable=False),
        sa.Column("filled_share", sa.Double(), nullable=True),
        sa.Column("forecast_share", sa.Double(), nullable=True),
        sa.Column("wheat_type", sa.Text(), nullable=True),
        sa.Column("resistance", sa.Text(), nullable=True),
        sa.Column("corn_residue", sa.Boolean(), nullable=True),
        sa.Column("flowering", sa.Date(), nullable=True),
        sa.Column("flowering_basis", sa.Text(), nullable=True),
        sa.Column("scored_for", sa.Date(), nullable=True),
        sa.Column("outlook", sa.Boolean(), nullable=True),
        sa.Column("horizon", sa.Integer(), nullable=True),
        sa.Column("baseline_probability", sa.Double(), nullable=True),
        sa.Column("drivers", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_risks_run_id")),
        sa.PrimaryKeyConstraint("site", "day", "disease", "hindsight", name=op.f("pk_risks")),
    )
