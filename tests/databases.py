"""Empty databases of both kinds. Import `postgres` and `database_url`, and `store` if you want it, into a conftest."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest
from components import lacking


def postgres_program(name):
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().with_name(name) if found else lacking("needs PostgreSQL's initdb and pg_ctl")


@cache
def _started(config):
    """One server for the whole run, however many conftests import the fixture. It listens on a private socket."""
    folder = Path(tempfile.mkdtemp(prefix="mannerly-pg-"))
    config.add_cleanup(lambda: shutil.rmtree(folder))
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    if user:
        shutil.chown(folder, user)

    def run(program, *arguments):
        command = [postgres_program(program), "-D", folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
    run("pg_ctl", "start", "-l", folder / "log", "-o", f"-c listen_addresses='' -c fsync=off -k {folder}")
    config.add_cleanup(lambda: run("pg_ctl", "stop", "--mode=immediate"))
    return folder


@pytest.fixture
def postgres(pytestconfig):
    """The URL of a new database on a real PostgreSQL."""
    try:
        import psycopg
    except ImportError:
        lacking("needs the postgres extra: pip install '.[postgres]'")
    folder, name = _started(pytestconfig), f"test_{secrets.token_hex(6)}"
    with psycopg.connect(host=str(folder), user="postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"postgresql://postgres@/{name}?host={folder}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/data/mannerly.db"
    return request.getfixturevalue("postgres")


def open_store(tmp_path, database_url=None, **more):
    try:
        from mannerly.store import Store
    except ImportError as error:
        lacking(str(error))
    from mannerly.settings import Settings

    return Store(Settings(**{"data_dir": tmp_path / "data", "database_url": database_url, "store_key": None, **more}))


@pytest.fixture
def store(tmp_path, database_url):
    with closing(open_store(tmp_path, database_url)) as opened:
        yield opened
