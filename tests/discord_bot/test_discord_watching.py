"""The modes, and the side doors."""

import io

import pytest
from fake_discord import FORUM, GAMES, GENERAL, GUILD, MEMES, MODS, message, now
from scene import INSULT, INSULTS, SCAM, buttons_of, text_of, until

BORDERLINE = {"thresholds": {label: {"review": 0.5} for label in ("abuse", "threat", "identity_hate", "scam")}}


def thread(title):
    metadata = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": now()}
    place = {"id": "150", "guild_id": GUILD, "parent_id": FORUM, "owner_id": "6", "type": 11, "newly_created": True}
    return place | {"name": title, "message_count": 0, "member_count": 1, "thread_metadata": metadata}


def test_it_warns_and_alerts_before_any_setup_and_deletes_nothing(scene, capsys):
    scene.start().post("good morning, everyone")
    posted = scene.post(INSULT)
    [case] = scene.settled(1)
    [warning], [alert] = scene.sent(GENERAL), scene.sent()
    assert warning["content"].startswith("robin")
    assert "idiot" not in text_of(warning)
    assert warning["message_reference"]["message_id"] == int(posted["id"])
    assert all(part in text_of(alert) for part in (INSULT, "idiot**", "Warned in the channel", "Left in place"))
    assert (scene.deleted(), case.strike_until) == (set(), None)
    assert "permissions=1374389627904" in capsys.readouterr().out


@pytest.mark.parametrize(("mode", "settings"), [("watch", {}), ("enforce", BORDERLINE)])
def test_watch_mode_and_borderline_cases_reach_only_moderators(scene, mode, settings):
    scene.configure(mode, **settings).start().post(INSULT)
    scene.settled(1)
    assert (len(scene.sent()), scene.sent(GENERAL), scene.deleted()) == (1, [], set())


def test_a_scam_gets_do_not_click_and_its_link_is_never_live(scene):
    scene.start().post(SCAM, nick="www.prize-drop.net")
    until(lambda: scene.sent(GENERAL) and any("nitro" in text_of(alert) for alert in scene.sent()))
    [warning] = scene.sent(GENERAL)
    assert "Do not click" in warning["content"]
    assert "prize-drop.net" not in "".join(map(text_of, [warning, *scene.sent()]))


def test_a_public_alert_channel_shows_no_text(scene):
    scene.discord.guilds[0]["public_updates_channel_id"] = GAMES
    scene.start().post(INSULT)
    scene.settled(1)
    [alert] = scene.sent(GAMES)
    assert "idiot" not in text_of(alert)
    assert INSULT in text_of(scene.click(alert, "Show"))


def test_a_huge_insult_makes_a_short_alert_and_pings_nobody(scene):
    scene.start().post(("@everyone *you* idiot \ud83d\n" * 300)[:4000])
    scene.settled(1)
    [alert] = scene.sent()
    assert len(text_of(alert)) < 2_500
    assert "@everyone" not in text_of(alert)
    assert len(text_of(scene.click(alert, "Full text"))) > 4_000


def test_side_doors(scene):
    doors = {
        "Forwarded message": {"message_snapshots": [{"message": {"content": SCAM}}]},
        "Embed": {"embeds": [{"fields": [{"name": "hi", "value": INSULT}]}], "webhook_id": "8"},
        "Poll": {"poll": {"question": {"text": "lunch?"}, "answers": [{"poll_media": {"text": INSULT}}]}},
        "Message": {"components": [{"type": 17, "components": [{"type": 10, "content": INSULT}]}]},
        "Name": {"content": "hello", "nick": "you worthless idiot"},
    }
    scene.start()
    for author, payload in enumerate(doors.values(), 100):
        scene.post(author=author, **payload)
    scene.send("THREAD_CREATE", thread("the mods are morons"))
    scene.post("hi", author=6, channel="150", id="150")
    scene.settled(6)
    shown = "".join(map(text_of, scene.sent()))
    assert all(f'"{kind} in' in shown for kind in (*doors, "Thread title"))
    assert "the mods are morons" in shown


def test_a_preview_is_only_reviewed_and_old_messages_are_left_alone(scene):
    scene.configure("enforce").start()
    old = "2022-01-01T00:00:00+00:00"
    scene.send("MESSAGE_UPDATE", message(INSULT, timestamp=old))
    scene.send("MESSAGE_UPDATE", message(INSULT, timestamp=old, edited_timestamp=old))
    scene.send("MESSAGE_UPDATE", message("https://github.com/a", embeds=[{"type": "article", "title": INSULTS[1]}]))
    [case] = scene.settled(1)
    assert (case.verdict.action, scene.deleted()) == ("review", set())


def test_an_edit_after_a_restart_is_caught_once(scene):
    edited = scene.start().post("morning") | {"content": INSULT, "edited_timestamp": now()}
    for others in (0, 1):
        scene.stop()
        scene.start().send("MESSAGE_UPDATE", edited)
        scene.send("MESSAGE_UPDATE", edited | {"pinned": True})
        scene.post(INSULT, author=100 + others, channel=GAMES)
        scene.settled(2 + others)
    assert (len(scene.sent(GENERAL)), len(scene.sent())) == (1, 3)


def test_a_spray_is_one_case_and_every_copy_is_swept(scene):
    scene.configure("enforce").start()
    copies = [scene.post(f"{SCAM} {mark}", channel=place) for place in (GENERAL, GAMES, MEMES) for mark in "ab"]
    until(lambda: scene.deleted() == {copy["id"] for copy in copies})
    [case] = scene.settled(1)
    [alert] = scene.sent()
    assert "6 of 6" in text_of(alert)
    assert case.progress["strike"] == 1


@pytest.mark.extra("images")
def test_sprayed_pictures_are_one_case_and_are_remembered(scene):
    from PIL import Image

    def attached(name, size=64, folder="attachments"):
        file = io.BytesIO()
        Image.effect_mandelbrot((64, 64), (-2, -1.5, ord(name) - 96, 1), 30).resize((size, size)).save(file, "PNG")
        scene.discord.files[path := f"/{folder}/{name}{size}.png"] = file.getvalue()
        return {"filename": "image.png", "url": scene.discord.url + path}

    scene.start().post(attachments=[attached("a", folder="elsewhere")], author=6)
    copies = [
        scene.post(attachments=[attached("a"), attached("b")], channel=place) for place in (GENERAL, GAMES, MEMES)
    ]
    until(lambda: any("3 copies" in text_of(alert) for alert in scene.sent()))
    scene.click(scene.sent()[0], "Confirm and delete")
    until(lambda: scene.deleted() == {copy["id"] for copy in copies})
    scene.post(attachments=[attached("a")], author=7)
    assert scene.settled(2)[1].verdict.action == "remove"
    assert not scene.asked("GET", "/elsewhere")


def test_settings_commands(scene):
    scene.discord.guilds[0]["public_updates_channel_id"] = None
    scene.start()
    channels = {
        "channels": {place: {"id": place, "type": 0, "name": "c", "permissions": "0"} for place in (MODS, GAMES)}
    }
    assert "Manage Server" in text_of(scene.command("setup", [("mode", 3, "watch")], permissions=0))
    answer = text_of(scene.command("setup", [("alert_channel", 7, MODS), ("mode", 3, "enforce")], channels))
    assert all(part in answer for part in ("enforce", f"<#{MODS}>", "missing", "Manage Messages"))
    scene.command("channel", [("channel", 7, GAMES), ("mode", 3, "off")], channels)
    scene.command("exempt", [("role", 8, "77")], {"roles": {"77": {"id": "77", "name": "mods"}}})
    scene.command("words", [("list", 3, "deny_words"), ("add", 3, "pineapple, anchovy")])
    assert "Nothing was changed" in text_of(scene.command("words", [("list", 3, "deny_words"), ("add", 3, "?!")]))
    domains = [("list", 3, "block_domains"), ("add", 3, "one.example two.example")]
    assert "is not a domain" in text_of(scene.command("words", domains))
    scene.post(INSULT, channel=GAMES)
    scene.post(INSULT, roles=["77"])
    scene.post("pineapple on pizza", channel="21")
    denied = scene.post("pineapple on pizza")
    scene.settled(1)
    assert (scene.deleted(), len(scene.store.cases(None))) == ({denied["id"]}, 1)
    assert "Not abuse" in buttons_of(scene.sent()[0])


def test_confirming_a_borderline_case_in_enforce_mode_deletes_and_strikes(scene):
    posted = scene.configure("enforce", **BORDERLINE).start().post(INSULT)
    scene.settled(1)
    scene.click(scene.sent()[0], "Confirm")
    assert scene.settled(1)[0].progress["strike"] == 1
    assert scene.deleted() == {posted["id"]}


def test_enforce_mode_replaces_a_clear_name_quietly(scene):
    scene.configure("enforce").start().post("hello", nick=INSULT)
    [case] = scene.settled(1)
    assert [one.body for one in scene.asked("PATCH", "/members/5")] == [{"nick": "Renamed member"}]
    assert (scene.sent(GENERAL), scene.deleted(), case.strike_until) == ([], set(), None)


def test_enforce_mode_replaces_a_clear_title(scene):
    scene.configure("enforce").start().send("THREAD_CREATE", thread(INSULT))
    scene.settled(1)
    assert [one.body for one in scene.asked("PATCH", "channels/150")] == [{"name": "Title removed"}]


def test_an_exempt_role_covers_titles(scene):
    scene.discord.member_roles["6"] = ["77"]
    scene.configure(discord={"exempt": ["77"]}).start().send("THREAD_CREATE", thread(INSULT))
    until(lambda: scene.asked("GET", "/members/6"))
    scene.discord.fail("GET", "/members/8", 403)
    for owner in "78":
        scene.send("THREAD_CREATE", thread(INSULT) | {"id": f"15{owner}", "owner_id": owner})
    assert {case.author for case in scene.settled(2)} == {"7", "8"}


def test_a_thread_follows_its_forums_mode_and_preset(scene):
    scene.configure(discord={"channels": {FORUM: {"mode": "enforce", "preset": "strict"}}}).start()
    scene.send("THREAD_CREATE", thread("films"))
    scene.post("that film was fucking great")
    swearing = scene.post("that film was fucking great", author=6, channel="150")
    scene.settled(1)
    assert scene.deleted() == {swearing["id"]}


@pytest.mark.extra("images")
def test_the_text_of_a_picture_is_read(scene):
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("RGB", (900, 90), "white")
    ImageDraw.Draw(image).text(
        (20, 30), "Free Nitro! Claim at https://dlscord-nitro.com", "black", ImageFont.load_default(28)
    )
    image.save(file := io.BytesIO(), "PNG")
    scene.discord.files["/attachments/a.png"] = file.getvalue()
    scene.start().post(attachments=[{"id": "1", "filename": "a.png", "url": f"{scene.discord.url}/attachments/a.png"}])
    assert scene.settled(1)[0].label == "scam"


def test_a_full_line_skips_messages_and_the_bot_goes_on(scene, monkeypatch, caplog):
    monkeypatch.setattr("mannerly.discord.watcher.SERVER_CAPACITY", 1_000)
    scene.start().post(INSULT * 100)
    until(lambda: "Some are skipped" in caplog.text)
    scene.post(SCAM, author=6)
    assert scene.settled(1)[0].label == "scam"
