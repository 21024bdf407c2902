"""A bot in the simulated Discord, and the members and moderators around it."""

import asyncio
import json
import os
import subprocess
import sys
import time
from contextlib import suppress

from fake_discord import BOT, GENERAL, GUILD, MODS, OTHER_GENERAL, TOKEN, FakeDiscord, message, snowflake, user

from mannerly.discord.bot import run_bot
from mannerly.discord.docket import Docket
from mannerly.queueing import CheckQueue
from mannerly.settings import Settings

INSULT = "shut up, you worthless idiot"
INSULTS = [INSULT, "you are a pathetic stupid moron", "go to hell you fucking loser", "I will find you and kill you"]
INSULTS += ["fuck off, you dumb asshole", "nobody likes you, you fucking idiot"]
SCAM = "free nitro for everyone, claim at https://discord.gift.prize-drop.net/abc"
ADMINISTRATOR, MANAGE_MESSAGES = 1 << 3, 1 << 13


def until(condition):
    deadline = time.monotonic() + 40
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def text_of(sent):
    return json.dumps([sent.get("content"), sent.get("embeds")], ensure_ascii=False)


def buttons_of(sent):
    return {one["label"]: one["custom_id"] for row in sent.get("components", ()) for one in row["components"]}


class Scene:
    def __init__(self, moderator, store, settings):
        self.discord, self.moderator, self.store, self.settings = FakeDiscord(), moderator, store, settings
        self._task, self._processes = None, []

    def start(self):
        async def begin():
            settings = Settings(discord_token=TOKEN, **self.discord.settings)
            return asyncio.create_task(run_bot(settings, self.moderator, CheckQueue(), self.store))

        sessions = self.discord.sessions
        self._task = self.discord.call(begin())
        until(lambda: self.discord.sessions > sessions or (self._task.done() and self._task.result()))
        return self

    def spawn(self, *arguments, command="discord"):
        """The real command, in a process of its own."""
        values = self.settings | self.discord.settings
        variables = {f"MANNERLY_{name.upper()}": str(value) for name, value in values.items()}
        sessions = self.discord.sessions
        process = subprocess.Popen(
            [sys.executable, "-m", "mannerly", command, *arguments],
            env=os.environ | variables | {"DISCORD_TOKEN": TOKEN},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._processes.append(process)
        until(lambda: self.discord.sessions > sessions or process.poll() is not None)
        assert process.poll() is None, process.stdout.read()
        return process

    def stop(self):
        async def end(task):
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

        if self._task:
            self.discord.call(end(self._task))
        for process in self._processes:
            process.kill()
            process.wait()
            process.stdout.close()
        self._task = None

    def configure(self, mode="warn", **settings):
        self.store.change_settings(GUILD, lambda _: {"discord": {"mode": mode}, **settings})
        return self

    def send(self, event, payload):
        self.discord.call(self.discord.dispatch(event, payload))
        return payload

    def post(self, *arguments, **more):
        return self.send("MESSAGE_CREATE", message(*arguments, **more))

    def settled(self, cases):
        """The server's cases, oldest first, once there are that many and all is done about them."""
        until(lambda: len(self.store.cases(GUILD, limit=999)) >= cases and not Docket(self.store).pending())
        found = self.store.cases(GUILD, limit=999)
        assert len(found) == cases
        return found[::-1]

    def sent(self, place=MODS):
        """The bot's messages that stand in a channel."""
        return [one for one in list(self.discord.messages.values()) if one["channel_id"] == place]

    def asked(self, method, part):
        return [one for one in self.discord.requests if one.method == method and part in one.path]

    def deleted(self):
        single = {one.path.rsplit("/", 1)[1] for one in self.asked("DELETE", "/messages/")}
        return single.union(*(one.body["messages"] for one in self.asked("POST", "bulk-delete")))

    def timeouts(self):
        return [one.body["communication_disabled_until"] for one in self.asked("PATCH", "/members/")]

    def click(self, sent, label, **who):
        return self._interact(3, {"custom_id": buttons_of(sent)[label], "component_type": 2}, **who)

    def command(self, name, options=(), resolved=None, **who):
        """Each option is a name, Discord's number for its type, and a value."""
        given = [{"name": option, "type": kind, "value": value} for option, kind, value in options]
        data = {
            "name": "mannerly",
            "options": [{"name": name, "type": 1, "options": given}],
            "resolved": resolved or {},
        }
        return self._interact(2, {"id": "1", "type": 1, **data}, **who)

    def report(self, posted, **who):
        data = {"name": "Report", "target_id": posted["id"], "resolved": {"messages": {posted["id"]: posted}}}
        return self._interact(2, {"id": "2", "type": 3, **data}, **who)

    def _interact(self, kind, data, by=2, permissions=ADMINISTRATOR, server=GUILD):
        """The answer, which must be private."""
        token = snowflake()
        payload = {"id": token, "type": kind, "token": token, "version": 1, "application_id": BOT, "data": data}
        payload["member"] = {"user": user(by), "roles": [], "flags": 0, "permissions": str(permissions)}
        payload["channel"] = {"id": GENERAL if server == GUILD else OTHER_GENERAL, "type": 0}
        self.send("INTERACTION_CREATE", payload | {"guild_id": server, "attachment_size_limit": 1})
        [request] = until(lambda: [one for one in self.asked("POST", token) if one.body.get("type") != 5])
        answer = request.body.get("data", request.body)
        assert answer["flags"] & 64
        return answer
