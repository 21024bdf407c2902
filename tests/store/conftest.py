from databases import database_url, postgres, store  # noqa: F401
