"""Keep reports from phones, the secret of their links, and who has unsubscribed"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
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
