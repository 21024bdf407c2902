"""On a real Ray, which every test starts through `private_ray`."""

import ipaddress
import json
import os
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scanning import during, scanning, summary_of, write_other_model

from mannerly.batch.ray_session import NO_ACCELERATORS, private_ray

TEXTS = ["good morning", "you are an idiot, the build is broken", "free nitro at https://discord-gift.example.com/a"]


@pytest.fixture
def ray_folder(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # The path of a socket must be short.
        monkeypatch.setenv("RAY_TMPDIR", folder)
        monkeypatch.setenv("RAY_worker_niceness", "0")  # Or workers starve on a busy machine.
        yield


@pytest.fixture
def decoy():
    """A socket that nothing should call."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.fixture
def cluster(ray_folder):
    with private_ray():
        from ray.cluster_utils import Cluster

        os.environ["RAY_AUTH_TOKEN"] = "for this test"
        node = {"num_cpus": 1, **NO_ACCELERATORS}
        quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}  # To notice a dead node.
        cluster = Cluster(shutdown_at_exit=False)
        try:
            cluster.add_node(**node, include_dashboard=False, _system_config=quick)
            cluster.add_node(**node)
            yield cluster
        finally:
            cluster.shutdown()


@pytest.mark.extra("ray")
def test_a_local_ray_keeps_to_itself_and_gives_the_plain_result(cli, tmp_path, monkeypatch, ray_folder, decoy):
    (logs := tmp_path / "logs").mkdir()
    (logs / "a.csv").write_text(f'Exported today\n\nid;Message\n1;{TEXTS[0]}\n2;"{TEXTS[1]}"\n3;one;too many\n')
    wide = [{"text": f"{TEXTS[2]} {number}", "page": "a" * 700_000} for number in range(4)]
    (logs / "b.jsonl").write_text("\n".join(map(json.dumps, [*wide, {"text": "pineapple \ud83d", "late": 1.5}])))
    pq.write_table(pa.table({"text": TEXTS[:1], "tags": [[1, 2]]}), logs / "c.parquet")
    (logs / "empty.txt").touch()
    monkeypatch.setenv("MANNERLY_DENY_WORDS", '["pineapple"]')
    options = "--rewrite", "--preset", "strict", "--model", write_other_model(Path("model"))
    assert cli("scan", "logs", "-o", "plain.parquet", *options)[0] == 0

    # Ray would join the first, and its requests to a metadata service or for statistics would go to the proxies.
    variables = {"RAY_ADDRESS": decoy, "http_proxy": f"http://{decoy}", "https_proxy": f"http://{decoy}"}
    variables |= {"no_proxy": "127.0.0.1", "MANNERLY_DENY_WORDS": '["pineapple"]'}
    with scanning("logs", "-o", "judged", "--ray", "--workers", 1, *options, cwd=tmp_path, **variables) as scan:
        during(scan, lambda: [*tmp_path.glob(".judged.scan/parts-*/part-*")])
        commands, addresses = [], set()
        for process in [scan, *scan.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                commands += process.cmdline()
                addresses |= {ipaddress.ip_address(connection.laddr.ip) for connection in process.net_connections()}
        assert "logs/a.csv, row 3" in summary_of(scan)

    assert any(command.endswith("raylet") for command in commands)
    assert not any(command.endswith("dashboard.py") for command in commands)
    assert {(getattr(address, "ipv4_mapped", None) or address).is_loopback for address in addresses} == {True}
    assert len([*Path("judged").iterdir()]) == 4
    assert (judged := pq.read_table("judged")).equals(pq.read_table("plain.parquet"))
    assert judged["verdict_action"][7].as_py() == "remove"
    assert not [*tmp_path.glob(".*")]


@pytest.mark.extra("ray")
def test_no_row_is_lost_or_doubled_when_a_node_is_killed(cluster, tmp_path, moderator):
    files, rows = 24, 100
    texts = [f"{TEXTS[number % 3]} {number // 3}" for number in range(files * rows)]
    (tmp_path / "logs").mkdir()
    for file in range(files):
        lines = (json.dumps({"id": at, "text": texts[at]}) for at in range(file * rows, (file + 1) * rows))
        (tmp_path / f"logs/{file:02}.jsonl").write_text("\n".join(lines))
    (node,) = cluster.worker_nodes
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)

    def parts():
        return len([*tmp_path.glob(".judged.scan/parts-*/part-*")])

    def frozen_in_a_task():
        """Ray shows a worker's task in its title."""
        for worker in raylet.children():
            if "_Job.write" in (title := " ".join(worker.cmdline())):
                worker.suspend()
                if " ".join(worker.cmdline()) == title:
                    return worker
                worker.resume()
        return None

    with scanning("logs", "-o", "judged", "--ray-address", cluster.address, cwd=tmp_path) as scan:
        worker = during(scan, lambda: parts() and frozen_in_a_task())
        done_at_the_kill = parts()
        worker.kill()
        cluster.remove_node(node, allow_graceful=False)
        assert f"Scanned {len(texts):,} rows" in summary_of(scan)

    assert 0 < done_at_the_kill < files
    assert len([*(tmp_path / "judged").iterdir()]) == files
    judged = pq.read_table(tmp_path / "judged").to_pydict()
    assert judged["id"] == list(range(len(texts)))
    expected = moderator.check_many(texts)
    assert judged["verdict_action"] == [verdict.action for verdict in expected]
    assert judged["verdict_insult"] == [verdict.scores["insult"] for verdict in expected]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.txt", "--ray"], "Name it with -o"),
        (["a.txt", "--ray", "-o", "out.csv"], "folder of Parquet"),
        (["a.txt", "--ray", "-o", "."], "exists already"),
        (["-", "--ray", "-o", "out"], "standard input"),
        pytest.param(["a.txt", "--ray-address", "no port", "-o", "out"], "HOST:PORT", marks=pytest.mark.extra("ray")),
    ],
)
def test_a_refusal_comes_before_ray_starts(cli, tmp_path, arguments, message):
    Path("a.txt").write_text("hello")
    code, _, errors = cli("scan", *arguments)
    assert (code, message in errors) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_without_the_extra_the_install_command_is_given(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    Path("a.txt").write_text("hello")
    assert f'{sys.executable} -m pip install "mannerly[ray]"' in cli("scan", "a.txt", "--ray", "-o", "out")[2]
