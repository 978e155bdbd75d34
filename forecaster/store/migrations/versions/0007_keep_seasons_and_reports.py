"""Keep seasons, reports from phones, bulletins, and some forecasts for good"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    _archive_forecasts()
    _keep_reports()
    _keep_fields_by_season()
    _note_bulletins()
    _condense_levels()


def _archive_forecasts() -> None:
    op.create_table(
        "forecast_archive",
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("station", sa.Text(), nullable=False),
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("issued", sa.Integer(), nullable=False),
        sa.Column("hours", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("day", "station", name=op.f("pk_forecast_archive")),
        sqlite_with_rowid=False,
    )


def _keep_reports() -> None:
    op.add_column("outbox", sa.Column("unsubscribe", sa.Text(), nullable=False, server_default=""))
    op.add_column(
        "outbox", sa.Column("picture", sa.LargeBinary(), nullable=False, server_default="")
    )
    # SQLite would give the default back as text.
    op.execute(sa.text("UPDATE outbox SET picture = :empty").bindparams(empty=b""))
    op.create_table(
        "link_secret",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("secret", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_link_secret")),
    )
    op.create_table(
        "unsubscribed",
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("person", name=op.f("pk_unsubscribed")),
    )
    op.create_table(
        "scored_reports",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("site", name=op.f("pk_scored_reports")),
    )
    op.create_table(
        "phone_reports",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("crop", sa.Text(), nullable=True),
        sa.Column("stage", sa.Text(), nullable=True),
        sa.Column("sprayed_against", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("rated", sa.Text(), nullable=True),
        sa.Column("severity", sa.Double(), nullable=True),
        sa.Column("incidence", sa.Double(), nullable=True),
        sa.Column("don", sa.Double(), nullable=True),
        sa.Column("reader", sa.Text(), nullable=False),
        sa.Column("reader_name", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("corrects", sa.Integer(), nullable=True),
        sa.Column("withdrawn_at", sa.DateTime(), nullable=True),
        sa.Column("withdrawn_by", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_phone_reports")),
    )
    op.create_index(op.f("ix_phone_reports_site"), "phone_reports", ["site"])
    op.create_index(op.f("ix_phone_reports_reader"), "phone_reports", ["reader"])


def _keep_fields_by_season() -> None:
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


def _note_bulletins() -> None:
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


def _condense_levels() -> None:
    """The next night fills it from the stored risks."""
    op.create_table(
        "season_levels",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("through", sa.Date(), nullable=False),
        sa.Column("valid_through", sa.Date(), nullable=False),
        sa.Column("seasons", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("site", name=op.f("pk_season_levels")),
    )
