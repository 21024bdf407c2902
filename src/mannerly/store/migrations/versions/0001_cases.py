"""Cases, their copies, and communities' settings."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table("key_check", sa.Column("sealed", sa.LargeBinary, nullable=False))
    op.create_table(
        "communities",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
    )
    op.create_table(
        "cases",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("community", sa.String, nullable=False),
        sa.Column("source", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("action", sa.String, nullable=False),
        sa.Column("label", sa.String, nullable=False),
        sa.Column("scores", sa.JSON, nullable=False),
        sa.Column("author", sa.String),
        sa.Column("content", sa.LargeBinary),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("decided_at", sa.DateTime),
        sa.Column("decided_by", sa.String),
        sa.Column("strike_until", sa.DateTime),
        sa.Column("progress", sa.JSON, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("pending", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("cases_by_status", "cases", ["community", "status", "id"])
    op.create_index("cases_by_author", "cases", ["community", "author", "created_at"])
    op.create_index("cases_by_age", "cases", ["created_at"])
    op.create_index("cases_pending", "cases", ["source", "pending"])
    op.create_table(
        "copies",
        sa.Column("case_id", sa.Integer, sa.ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("message", sa.String, primary_key=True),
        sa.Column("place", sa.String, nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        sa.Column("fate", sa.String, nullable=False),
    )
    op.create_index("copies_by_message", "copies", ["message"])
