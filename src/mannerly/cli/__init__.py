"""The `mannerly` command."""
