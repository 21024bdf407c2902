import json
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from databases import open_store

from mannerly import Action, Finding, Verdict
from mannerly.errors import StoreError

FLAGGED = Verdict(Action.REMOVE, {"scam": 0.99}, (Finding("scam", 0.99, 0, 6, "link to secret.example"),))


def test_the_files_are_private_hold_no_text_and_lose_what_is_erased(tmp_path):
    def on_disk():
        return b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir() if "shm" not in path.name)

    with closing(open_store(tmp_path)) as store:
        case = store.add_case("one", "api", "secret", FLAGGED, author_name="secret", details={"a": "secret"})
        with store.database.reading() as connection:
            sealed = connection.exec_driver_sql("SELECT content FROM cases").scalar()
        assert sealed in on_disk()
        assert b"secret" not in on_disk()
        assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "data").iterdir()} == {0o600}
        store.decide("one", case.id, "erase")
        assert sealed[-32:] not in on_disk()


def test_a_missing_or_wrong_key_stops_the_start(store, tmp_path, database_url):
    store.add_case("one", "api", "text", FLAGGED)
    path = tmp_path / "data/store.key"
    key = path.read_text()
    path.unlink()
    with pytest.raises(StoreError, match="key is missing"):
        open_store(tmp_path, database_url)
    with pytest.raises(StoreError, match="not the one"):
        open_store(tmp_path, database_url, store_key="x" * 40)
    assert not path.exists()
    with closing(open_store(tmp_path, database_url, store_key=key)) as again:
        assert again.cases("one")[0].text == "text"


def test_a_key_needs_32_characters(tmp_path):
    with pytest.raises(StoreError, match="too short"):
        open_store(tmp_path, store_key="k" * 31)
    open_store(tmp_path, store_key="k" * 32).close()


def test_processes_that_start_at_once_agree(tmp_path, database_url):
    program = (
        "import sys; from mannerly.settings import Settings; from mannerly.store import Store; print(flush=True);"
        "input(); store = Store(Settings(data_dir=sys.argv[1], database_url=sys.argv[2]));"
        "store.change_settings('one', lambda settings: {'count': settings.get('count', 0) + 1})"
    )
    command = [sys.executable, "-c", program, tmp_path / "data", database_url]
    processes = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
    for process in processes:
        process.communicate()
    with closing(open_store(tmp_path, database_url)) as store:
        assert store.settings("one") == {"count": 3}


def test_the_migrations_make_the_tables(store):
    from alembic.autogenerate import compare_metadata
    from alembic.migration import MigrationContext

    from mannerly.store.tables import metadata

    with store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_database_is_refused(store, tmp_path, database_url):
    with store.database.writing("") as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer Mannerly"):
        open_store(tmp_path, database_url)


def test_export_holds_decided_cases_and_withholds_those_from_discord(cli, tmp_path):
    with closing(open_store(tmp_path)) as store:
        for source, decision in (("api", "confirm"), ("api", "erase"), ("api", None), ("discord", "not_abuse")):
            case = store.add_case("one", source, f"{source} {decision}", FLAGGED)
            if decision:
                store.decide("one", case.id, decision)

    def rows(lines):
        return [(row["text"], row["scam"], row["abuse"]) for row in map(json.loads, lines.splitlines())]

    _, output, errors = cli("export")
    assert rows(output) == [("api confirm", 1, None)]
    assert "left out: 1" in errors
    cli("export", "-o", "all.jsonl", "--i-have-discords-permission")
    assert rows((tmp_path / "all.jsonl").read_text()) == [("discord not_abuse", 0, 0), ("api confirm", 1, None)]
