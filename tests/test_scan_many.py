"""Folders, worker processes and resuming."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scanning import during, scanning, summary_of, write_other_model

from mannerly import Policy
from mannerly.batch.inputs import Input
from mannerly.batch.scan import scan_files
from mannerly.batch.scanner import Scanner


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def test_a_folder_and_a_file_become_one_table(cli):
    write("logs/b/late.jsonl.gz", gzip.compress(b'{"message": "you are an idiot", "source_file": "mine"}\n{broken'))
    write("logs/a.CSV", "id;text\n1;hello")
    for name in ("logs/.hidden.txt", "logs/~$a.xlsx", "logs/_SUCCESS", "logs/notes.pdf", "logs/LICENSE"):
        write(name, "not a message")
    pq.write_table(pa.table({"text": ["thanks"], "likes": pa.array([3], pa.int8())}), "more.parquet")
    code, _, summary = cli("scan", "more.parquet", "logs", "logs/a.CSV", "-o", "out.parquet")
    written = pq.read_table("out.parquet")
    assert code == 0
    assert written["source_file"].to_pylist() == ["more.parquet", "logs/a.CSV", *["logs/b/late.jsonl.gz"] * 2]
    assert written["input_source_file"].to_pylist() == [None, None, "mine", None]
    assert [action and action != "allow" for action in written["verdict_action"].to_pylist()] == [0, 0, 1, None]
    assert written["likes"].type == pa.int8()
    assert "from 3 files" in summary
    assert "logs/b/late.jsonl.gz, row 2" in summary
    assert "unknown: 2, such as logs/LICENSE" in summary


@pytest.mark.parametrize(
    ("files", "output", "message"),
    [
        ({"a.csv": "text\nhi", "b.csv": "who,said\na,b"}, "out.csv", "logs/b.csv: It is unclear which column"),
        ({"a.csv": "text\nhi", "b.csv": "text\nho"}, "logs/b.csv", "replace the input"),
        ({"a.pdf": "hi"}, "out.csv", "--format"),
    ],
)
def test_a_refused_folder_is_left_as_it_was(cli, tmp_path, files, output, message):
    for name, content in files.items():
        write(f"logs/{name}", content)
    code, _, errors = cli("scan", "logs", "-o", output)
    assert (code, message in errors) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.rglob("*") if path.is_file()} == files


def test_a_large_scan_survives_the_death_of_a_worker_and_its_own(tmp_path, moderator):
    kinds = ["good morning", "you are an idiot", "thanks a lot"]
    texts = [f"{kinds[number % 3 if number % 50 < 3 else 0]} {number // 1000}" for number in range(60_000)]
    write(tmp_path / "a.txt", "\n".join(texts))
    write(output := tmp_path / "out.jsonl", "old")
    arguments = "a.txt", "-o", output, "--workers", 2

    def saved():
        return len([*tmp_path.glob(".out.jsonl.scan/[!.]*")])

    with scanning(*arguments, cwd=tmp_path) as scan:
        during(scan, saved)
        workers = [child for child in scan.children() if "--multiprocessing-fork" in child.cmdline()]
        scan.kill()
        assert len(workers) == 2
        scan.communicate(timeout=60)  # It ends when the workers, which share its pipe, have ended too.
    assert scan.returncode == -9

    before = saved()
    with scanning(*arguments, cwd=tmp_path) as scan:
        during(scan, lambda: saved() > before)
        next(child for child in scan.children() if "--multiprocessing-fork" in child.cmdline()).kill()
        assert "A worker died" in scan.communicate(timeout=60)[1]
    assert output.read_text() == "old"

    resumed = saved() * 4096
    with scanning(*arguments, cwd=tmp_path) as scan:
        assert f"Resumed: {resumed:,} rows" in summary_of(scan)
    assert 0 < resumed < len(texts)
    verdicts = {text: moderator.check(text).to_dict() for text in set(texts)}
    expected = [{"text": text, "verdict": verdicts[text]} for text in texts]
    assert [*map(json.loads, output.read_text().splitlines())] == expected
    assert {path.name for path in tmp_path.iterdir()} == {"a.txt", "out.jsonl"}


class Stopped:
    """A scan of four batches of one row, which was stopped after two."""

    def __init__(self, folder):
        self.folder, self.source = folder, Input(folder / "a.jsonl")
        self.scanner = Scanner(Policy(), write_other_model(folder / "model"))
        self.write("hello there")
        steps = iter([False, True])

        def stop(_):
            if next(steps):
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            self.run("out.csv", stop)

    def write(self, first):
        texts = [first, "you are an idiot", "see you", "thanks"]
        write(self.source.path, "\n".join(json.dumps({"text": text, "page": "a" * 600_000}) for text in texts))

    def run(self, name, progress=lambda _: None):
        summary = scan_files(replace(self.scanner), [self.source], self.folder / name, progress, workers=1)
        return summary.resumed, (self.folder / name).read_bytes()

    def cut_what_was_saved(self):
        for path in self.folder.glob(".out.csv.scan/*"):
            path.write_bytes(path.read_bytes()[:-9])

    def use(self, **options):
        self.scanner = replace(self.scanner, **options)


@pytest.mark.parametrize(
    ("change", "resumed"),
    [
        pytest.param(lambda scan: None, 2, id="nothing"),
        pytest.param(lambda scan: scan.write("you a moron"), 1, id="a text"),
        pytest.param(lambda scan: scan.use(policy=Policy(deny_words=["hello"])), 0, id="policy"),
        pytest.param(lambda scan: scan.use(rewrite=True), 0, id="rewrite"),
        pytest.param(lambda scan: write_other_model(scan.folder / "model", shift=2), 0, id="model"),
        pytest.param(Stopped.cut_what_was_saved, 0, id="saved work"),
    ],
)
def test_only_work_that_still_holds_is_resumed(tmp_path, change, resumed):
    change(scan := Stopped(tmp_path))
    assert scan.run("out.csv") == (resumed, scan.run("fresh.csv")[1])
    assert not [*tmp_path.glob(".*")]
