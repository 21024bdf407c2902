"""A database that version 0.1.0 wrote, on both systems: it opens, and survives the backup in docs/operating.md."""

import io
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from databases import open_store, postgres_program

from mannerly import Action, Verdict

FIXTURE = Path(__file__).parents[1] / "fixtures/store-0002"
GUILD = "8388608"
ALLOWED = Verdict(Action.ALLOW, {})


@pytest.fixture
def store(tmp_path, database_url):
    shutil.copytree(FIXTURE, tmp_path / "data")
    if database_url.startswith("postgresql"):
        load = [postgres_program("psql"), "--set=ON_ERROR_STOP=1", "-qf", FIXTURE / "postgresql.sql", database_url]
        subprocess.run(load, check=True, stdout=subprocess.DEVNULL)
    with closing(open_store(tmp_path, database_url)) as opened:
        yield opened


def test_cases_decisions_settings_keys_and_counts(store, moderator):
    from mannerly.store import Communities
    from mannerly.store.export import export
    from mannerly.store.keys import all_keys, digest_of
    from mannerly.store.overview import overview

    cases = store.cases("api")[::-1]
    assert [(case.text, case.status, case.decided_by) for case in cases] == [
        ("you \0 \ud83d worthless idiot 🖕", "open", None),
        ("we meet by the old oak tree at noon", "confirmed", "Ada"),
        ("the villain says: you pathetic moron", "not_abuse", "Ada"),
        (None, "erased", None),
        ("", "confirmed", "Ada"),
    ]
    insult = cases[0]
    assert (insult.author, insult.author_name, insult.details["reference"]) == ("sam", "Sam", "post 7")
    assert (insult.verdict.action, insult.verdict.findings[0].label) == ("remove", "insult")
    assert insult.verdict.scores["insult"] > 0.9
    assert export(store, io.StringIO()) == {"written": 2}

    api = Communities(store, moderator).get("api")
    assert api.memory.revise(cases[1].text, ALLOWED).action == "remove"
    assert api.memory.revise(cases[2].text, cases[2].verdict).action == "allow"
    assert api.memory.revise_picture("ab" * 128, ALLOWED).action == "remove"
    assert (api.moderator.policy.preset, api.moderator.policy.flag_from["scam"]) == ("strict", 0.3)
    assert [verdict.action for verdict in api.moderator.check_many(["pineapple", "https://bad.example"])] == [
        "remove"
    ] * 2

    keys = all_keys(store)
    assert [(key.name, key.scope) for key in keys if not key.revoked_at] == [("forum", "score"), ("Ada", "moderate")]
    assert [key.digest for key in keys] == [digest_of(f"mk_0000000{number}_made-up") for number in (1, 2, 3)]
    assert overview(store, None, days=20_000).skipped == {"language: fr": 3}
    assert store.add_case("api", "api", "new", ALLOWED).id == 9


@pytest.mark.extra("discord")
def test_the_bot_carries_on_with_its_cases(store, moderator):
    from mannerly.discord.alerts import case_embed
    from mannerly.discord.docket import Docket
    from mannerly.discord.filing import Filing
    from mannerly.discord.posts import Part, Post
    from mannerly.discord.rules import Server
    from mannerly.discord.sightings import judged
    from mannerly.store import Communities

    communities, docket = Communities(store, moderator), Docket(store)
    server = Server(communities.get(GUILD), communities.moderator)
    assert [server.rules_in(*where).mode for where in ([["11"]], [["13"]], [["11"], ["77"]])] == [
        "enforce",
        "watch",
        "off",
    ]

    file = docket.about("1004", "5")
    done = case_embed(file).fields[-1].value
    assert all(part in done for part in ("Removed 2 of 2", "Warned", "Strike 3", "Timed out", "appeals"))
    assert timedelta(days=14) <= file.case.strike_until - file.case.created_at < timedelta(days=14, minutes=1)
    seen_again = Post(GUILD, "11", "1003", "5", "robin", [Part("go to hell you fucking loser", "message")])
    assert Filing(store, docket).file((judged(seen_again, server.rules, [file.case.verdict]), {})) == [None]
    assert docket.pending() == []


def test_a_backup_of_a_running_store_is_restored_with_its_key(store, tmp_path, database_url):
    from mannerly.store.tables import metadata

    def everything(opened):
        with opened.database.reading() as connection:
            return {table.name: connection.execute(table.select()).all() for table in metadata.sorted_tables}

    store.add_case("api", "api", "just before the backup", ALLOWED)
    saved, backup, elsewhere = everything(store), tmp_path / "backup", tmp_path / "elsewhere"
    assert all(saved.values())
    (elsewhere / "data").mkdir(parents=True)
    if database_url.startswith("postgresql"):
        subprocess.run([postgres_program("pg_dump"), "--format=custom", "-f", backup, database_url], check=True)
        lost = store.add_case("api", "api", "after the backup", ALLOWED)
        store.close()
        restore = [postgres_program("pg_restore"), "--clean", "--no-owner", "--dbname", database_url, backup]
        subprocess.run(restore, check=True)
        url, skip_ids = database_url, "SELECT setval('cases_id_seq', nextval('cases_id_seq') + 1000000)"
    else:
        with closing(sqlite3.connect(tmp_path / "data/mannerly.db")) as live, closing(sqlite3.connect(backup)) as copy:
            live.backup(copy)
        lost = store.add_case("api", "api", "after the backup", ALLOWED)
        shutil.copy(backup, elsewhere / "data/mannerly.db")
        url, skip_ids = None, "UPDATE sqlite_sequence SET seq = seq + 1000000"
    shutil.copy(tmp_path / "data/store.key", elsewhere / "data")

    with closing(open_store(elsewhere, url)) as restored:
        assert everything(restored) == saved
        assert restored.cases("api")[0].text == "just before the backup"
        with restored.database.writing("") as connection:
            connection.exec_driver_sql(skip_ids)
        assert restored.add_case("api", "api", "new", ALLOWED).id > lost.id
