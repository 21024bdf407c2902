"""The Discord bot. `mannerly.discord.bot.run_bot` starts it, and needs the `discord` extra.

A post goes from `watcher` (judge) to `clerk` (store) to `jobs` (act). Those know nothing of discord.py, which is kept
to `client`, `actions`, `alerts`, `interactions`, `buttons`, `commands` and `configuring`.
"""
