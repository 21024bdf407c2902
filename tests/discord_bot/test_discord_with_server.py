"""`mannerly serve --discord`."""

import re
import socket

import httpx
import pytest
from fake_discord import GENERAL, TOKEN
from scene import INSULT, text_of, until

pytestmark = pytest.mark.extra("server")


def serve(scene):
    return scene.spawn("--discord", "--port", "0", command="serve")


def test_one_process_is_both_and_finishes_its_work_when_stopped(scene):
    process = serve(scene.configure("enforce"))
    address, token = next(filter(None, (re.search(r"(\S+)/#token=(\S+)", line) for line in process.stdout))).groups()
    with httpx.Client(base_url=address, headers={"Authorization": f"Bearer {token}"}, trust_env=False) as console:
        scene.post(INSULT)
        [case] = until(lambda: console.get("/v1/cases").json()["cases"])
        console.post(f"/v1/cases/{case['id']}/decision", json={"decision": "erase"})
        scene.settled(1)
        assert "idiot" not in "".join(map(text_of, scene.sent()))
        assert console.post("/v1/check", json={"text": INSULT}).json()["action"] == "remove"

    scene.discord.fail("DELETE", "/messages/", 429, times=5)
    posted = scene.post(INSULT, author=6)
    until(lambda: scene.discord.failures[0][3] < 5)
    process.terminate()
    output = process.communicate()[0]
    assert (process.returncode, "Traceback" in output, TOKEN in output) == (0, False, False)
    assert posted["id"] in scene.deleted()
    assert scene.sent(GENERAL)


def test_the_server_stops_and_says_why_when_the_bot_fails(scene):
    process = serve(scene)
    scene.discord.close_with = 4004
    scene.discord.call(scene.discord.drop())
    output = process.communicate(timeout=60)[0]
    assert (process.returncode, "Traceback" in output) == (2, False)
    assert "The bot failed, so the server has stopped too. Discord did not accept the token." in output


def test_neither_half_starts_without_the_other(scene, cli, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for name, value in scene.discord.settings.items():
        monkeypatch.setenv(f"MANNERLY_{name.upper()}", value)
    monkeypatch.setenv("DISCORD_TOKEN", "")
    code, output, errors = cli("serve", "--discord")
    assert (code, output, "needs its token" in errors) == (2, "", True)

    monkeypatch.setenv("DISCORD_TOKEN", TOKEN)
    assert "needs one worker" in cli("serve", "--discord", "--workers", 2)[2]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, errors = cli("serve", "--discord", "--port", taken.getsockname()[1])
    assert (code != 0, "in use" in errors, scene.discord.requests) == (True, True, [])
