"""Cases, moderators' decisions and communities' settings, for the bot and the server. Needs the `store` extra."""

from mannerly.errors import MissingExtraError

try:
    from mannerly.store.cases import Case, Decision, Status
    from mannerly.store.communities import Communities, Community
    from mannerly.store.memory import Memory
    from mannerly.store.store import Store
except ModuleNotFoundError as error:
    raise MissingExtraError("store") from error

__all__ = ["Case", "Communities", "Community", "Decision", "Memory", "Status", "Store"]
