"""A Discord on loopback: a gateway, the REST routes that the bot uses, and Discord's limits on what is sent."""

import asyncio
import itertools
import json
import re
import threading
import time
from collections import deque
from datetime import UTC, datetime
from typing import NamedTuple

from aiohttp import web
from discord_limits import faults_in

TOKEN = "secret.bot.token"
BOT, OWNER, MODERATOR_ROLE = "900", "1", "77"
GUILD, OTHER_GUILD = str(2 << 22), str(3 << 22)  # With two shards, one on each.
GENERAL, GAMES, MEMES, MODS, FORUM, OTHER_GENERAL, OTHER_MODS = "11", "12", "13", "14", "15", "21", "24"
_VIEW = str(1 << 10)
_SERIAL = itertools.count()


class Request(NamedTuple):
    method: str
    path: str
    body: dict


def snowflake():
    return str((int(time.time() * 1000) - 1420070400000) << 22 | next(_SERIAL) % (1 << 22))


def now():
    return datetime.now(UTC).isoformat()


def user(number):
    return {"id": str(number), "username": "robin", "discriminator": "0", "avatar": None, "bot": number == BOT}


def message(content="", author=5, channel=GENERAL, roles=(), nick=None, **more):
    return {
        "id": snowflake(),
        "channel_id": channel,
        "guild_id": OTHER_GUILD if channel[0] == "2" else GUILD,
        "author": user(author),
        "member": {"roles": list(roles), "flags": 0, "nick": nick},
        "type": 0,
        "content": content,
        "attachments": [],
        "embeds": [],
        "timestamp": now(),
        "edited_timestamp": None,
        **more,
    }


def guild(number, channels, updates):
    def channel(place):
        hidden = [{"id": number, "type": 0, "allow": "0", "deny": _VIEW}] * place.endswith("4")
        return {
            "id": place,
            "type": 15 if place == FORUM else 0,
            "name": place,
            "position": 0,
            "permission_overwrites": hidden,
        }

    roles = [
        {"id": number, "name": "@everyone", "permissions": _VIEW},
        {"id": MODERATOR_ROLE, "name": "mods", "position": 1},
    ]
    return {
        "id": number,
        "name": "Test",
        "owner_id": OWNER,
        "roles": roles,
        "public_updates_channel_id": updates,
        "channels": [*map(channel, channels)],
        "members": [{"user": user(BOT), "roles": [], "flags": 0}],
    }


class FakeDiscord:
    """Runs on a thread of its own. `requests` holds what succeeded, and `faults` what Discord would have refused."""

    def __init__(self, heartbeat_ms=41_250):
        self.requests, self.faults, self.heartbeats = [], [], []
        self.messages, self.files, self.failures, self.member_roles = {}, {}, [], {}
        self.guilds = [
            guild(GUILD, [GENERAL, GAMES, MEMES, MODS, FORUM], MODS),
            guild(OTHER_GUILD, [OTHER_GENERAL, OTHER_MODS], OTHER_MODS),
        ]
        self.close_with, self.sessions, self.sockets = None, 0, {}
        self._heartbeat_ms, self._nonces, self._sequence, self._events = heartbeat_ms, {}, 0, deque(maxlen=1_000)
        self.loop, self._stopping = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        self.url = self.call(self._start())
        self.settings = {"discord_api_url": f"{self.url}/api/v10", "discord_gateway_url": f"ws{self.url[4:]}/"}

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result()

    def stop(self):
        self.call(self._runner.cleanup())
        self.loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def _run(self):
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.run(self._stopping.wait())

    def fail(self, method, path, status, times=10**9):
        self.failures.append([method, re.compile(path), status, times])

    async def dispatch(self, event, data):
        self._sequence += 1
        frame = json.dumps({"op": 0, "s": self._sequence, "t": event, "d": data})
        self._events.append((self._sequence, frame))
        for socket, (shard, shards) in list(self.sockets.items()):
            if (int(data.get("guild_id", 0)) >> 22) % shards == shard and not socket.closed:
                await socket.send_str(frame)

    async def drop(self):
        for socket in list(self.sockets):
            del self.sockets[socket]
            await socket.close(code=4000)

    async def _start(self):
        app = web.Application()
        app.router.add_get("/", self._gateway)
        app.router.add_route("*", "/api/v10/{path:.*}", self._rest)
        app.router.add_get("/{path:.*}", self._file)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _gateway(self, request):
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": self._heartbeat_ms}})
        async for frame in socket:
            if frame.type != web.WSMsgType.TEXT:
                break
            op, data = frame.json()["op"], frame.json()["d"]
            if op == 1:
                self.heartbeats.append(time.monotonic())
                await socket.send_json({"op": 11})
            elif self.close_with:
                await socket.close(code=self.close_with)
            elif op in (2, 6):
                await (self._identify if op == 2 else self._resume)(socket, data)
                self.sockets[socket] = data.get("shard", (0, 1))
                self.sessions += 1
        self.sockets.pop(socket, None)
        return socket

    async def _identify(self, socket, data):
        shard, shards = data.get("shard", (0, 1))
        held = [one for one in self.guilds if (int(one["id"]) >> 22) % shards == shard]
        ready = {"session_id": "s", "resume_gateway_url": self.settings["discord_gateway_url"], "user": user(BOT)}
        ready["guilds"] = [{"id": one["id"], "unavailable": True} for one in held]
        for event, payload in [("READY", ready), *(("GUILD_CREATE", one | {"unavailable": False}) for one in held)]:
            await socket.send_json({"op": 0, "s": self._sequence, "t": event, "d": payload})

    async def _resume(self, socket, data):
        for sequence, frame in list(self._events):
            if sequence > data["seq"]:
                await socket.send_str(frame)

    async def _file(self, request):
        self.requests.append(Request("GET", request.path, {}))
        return web.Response(body=self.files[request.path])

    async def _rest(self, request):
        method, path = request.method, "/" + request.match_info["path"]
        body = await request.json() if request.can_read_body else {}
        if not path.startswith(("/interactions", "/webhooks")) and request.headers["Authorization"] != f"Bot {TOKEN}":
            return _json({"code": 0, "message": "Unauthorized"}, 401)
        for failure in self.failures:
            if failure[0] == method and failure[1].search(path) and failure[3]:
                failure[3] -= 1
                return _json({"code": 50013, "message": "No", "retry_after": 0.2}, failure[2])
        if faults := [*faults_in(method, path, body)]:
            self.faults += faults
            return _json({"code": 50035, "message": "Invalid Form Body"}, 400)
        answer = self._answer(method, path.split("/")[1:], body)
        self.requests.append(Request(method, path, body))
        return web.Response(status=204) if answer is None else _json(answer)

    def _answer(self, method, path, body):  # noqa: C901 - a table of routes
        match method, *path:
            case "GET", "users", "@me":
                return user(BOT)
            case "GET", "oauth2", "applications", "@me":
                application = {"id": BOT, "name": "M", "description": "", "icon": None, "owner": user(OWNER)}
                return application | {"bot_public": False, "bot_require_code_grant": False, "verify_key": ""}
            case "PUT", "applications", _, "commands":
                return []
            case "POST", "interactions", number, _, "callback":
                return {"interaction": {"id": number}}
            case "POST", "webhooks", _, _:
                return message(author=BOT)
            case "POST", "users", "@me", "channels":
                return {"id": "99", "type": 1, "recipients": [user(body["recipient_id"])]}
            case "POST", "channels", place, "messages":
                number = self._nonces.setdefault(body["nonce"], snowflake())
                return self.messages.setdefault(number, message(author=BOT, channel=place, id=number) | body)
            case "PATCH", "channels", _, "messages", number:
                self.messages[number] = self.messages[number] | body
                return self.messages[number]
            case "DELETE", "channels", _, "messages", number:
                self.messages.pop(number, None)
            case "GET" | "PATCH", "guilds", _, "members", member:
                return {"user": user(member), "roles": self.member_roles.get(member, []), "flags": 0}
            case ("POST", "channels", _, "messages", "bulk-delete") | ("PATCH", "channels", _):
                pass
            case ("DELETE", "guilds", _, "members", _) | ("PUT", "guilds", _, "bans", _):
                pass
            case _:
                self.faults.append(f"no route {method} {path}")
        return None


def _json(value, status=200):
    headers = {"Content-Type": "application/json", "Via": "1.1 google"}
    return web.Response(body=json.dumps(value).encode(), status=status, headers=headers)
