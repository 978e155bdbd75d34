"""Create the store"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("told", sa.LargeBinary(), nullable=False),
        sa.Column("telling", sa.LargeBinary(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("person", name=op.f("pk_alerts")),
    )
    op.create_table(
        "feed_faults",
        sa.Column("station", sa.Text(), nullable=False),
        sa.Column("feed", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("seen", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("station", "feed", name=op.f("pk_feed_faults")),
    )
    op.create_table(
        "feed_usage",
        sa.Column("feed", sa.Text(), nullable=False),
        sa.Column("last_reply", sa.Double(), nullable=False),
        sa.Column("refused_until", sa.Double(), nullable=False),
        sa.Column("spent", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("feed", name=op.f("pk_feed_usage")),
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("html", sa.Text(), nullable=False),
        sa.Column("csv", sa.Text(), nullable=False),
        sa.Column("queued_at", sa.DateTime(), nullable=False),
        sa.Column("stale_at", sa.DateTime(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outbox")),
    )
    with op.batch_alter_table("outbox", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_outbox_state"), ["state"], unique=False)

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
        sa.Column("silent_stations", sa.JSON(), nullable=True),
        sa.Column("levels", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_runs")),
    )
    op.create_table(
        "station_choices",
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("home", sa.Text(), nullable=False),
        sa.Column("serving", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("place", name=op.f("pk_station_choices")),
    )
    op.create_table(
        "station_links",
        sa.Column("station", sa.Text(), nullable=False),
        sa.Column("point", sa.Text(), nullable=False),
        sa.Column("neighbours", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("station", name=op.f("pk_station_links")),
    )
    op.create_table(
        "station_lists",
        sa.Column("network", sa.Text(), nullable=False),
        sa.Column("fetched", sa.DateTime(), nullable=False),
        sa.Column("stations", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("network", name=op.f("pk_station_lists")),
    )
    op.create_table(
        "troubles",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("sentence", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "key", name=op.f("pk_troubles")),
    )
    op.create_table(
        "weather_blocks",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("block", sa.Integer(), nullable=False),
        sa.Column("hours", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("source", "block", name=op.f("pk_weather_blocks")),
    )
    op.create_table(
        "weather_files",
        sa.Column("station", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("station", name=op.f("pk_weather_files")),
    )
    op.create_table(
        "weather_forecasts",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("issued", sa.DateTime(), nullable=False),
        sa.Column("first_day", sa.Date(), nullable=False),
        sa.Column("hours", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("source", name=op.f("pk_weather_forecasts")),
    )
    op.create_table(
        "weather_sources",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("settled", sa.JSON(), nullable=False),
        sa.Column("last_hour", sa.DateTime(), nullable=True),
        sa.Column("refreshed", sa.DateTime(), nullable=True),
        sa.Column("latitude", sa.Double(), nullable=True),
        sa.Column("longitude", sa.Double(), nullable=True),
        sa.Column("cell", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("source", name=op.f("pk_weather_sources")),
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
