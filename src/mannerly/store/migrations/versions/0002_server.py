"""API keys, and counts of requests that went unmoderated."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("scope", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("revoked_at", sa.DateTime),
    )
    op.create_table(
        "skips",
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("cause", sa.String, primary_key=True),
        sa.Column("requests", sa.BigInteger, nullable=False),
    )
