"""Deletes messages. Whatever is doomed in a channel during one request makes the next, so a raid costs few requests."""

import asyncio
from contextlib import suppress
from datetime import timedelta

import discord
from discord.utils import time_snowflake, utcnow

from mannerly.discord.faults import RefusedError, Tasks, log_failure
from mannerly.discord.rest import asking_discord

# Discord deletes at most 100 messages at once, and none that is 14 days old.
_BULK, _BULK_AGE = 100, timedelta(days=13)


class Sweeper:
    def __init__(self, client: discord.Client, tasks: Tasks) -> None:
        self._http, self._tasks = client.http, tasks
        self._doomed: dict[str, dict[str, asyncio.Future[bool]]] = {}

    async def delete(self, place: str, message: str) -> bool:
        """Whether the message is gone."""
        if place not in self._doomed:
            self._doomed[place] = {}
            self._tasks.start("delete messages", self._work(place))
        return await asyncio.shield(self._doomed[place].setdefault(message, asyncio.Future()))

    async def _work(self, place: str) -> None:
        doomed = self._doomed[place]
        while doomed:
            oldest = time_snowflake(utcnow() - _BULK_AGE)
            messages = [message for message in doomed if int(message) > oldest][:_BULK] or [next(iter(doomed))]
            try:
                gone = await self._request(place, messages)
            except Exception as error:
                for message in messages:
                    doomed.pop(message).set_exception(error)
            else:
                for message in messages:
                    doomed.pop(message).set_result(gone)
        del self._doomed[place]

    async def _request(self, place: str, messages: list[str]) -> bool:
        try:
            with asking_discord(), suppress(discord.NotFound):
                if len(messages) == 1:
                    await self._http.delete_message(place, messages[0], reason="Mannerly")
                else:
                    await self._http.delete_messages(place, [*messages], reason="Mannerly")
        except RefusedError as error:
            log_failure(f"delete in channel {place}", error)
            return False
        return True
