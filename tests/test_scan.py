import csv
import json
import random
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from mannerly.batch.readers import open_table
from mannerly.batch.scan import scan_file

TEXTS = ["good morning, café", "you are an idiot"]


@pytest.fixture
def scan(cli):
    def run(name, content, *options):
        if content is not None:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        code, output, errors = cli("scan", name, *options)
        assert code == 0, errors
        return [json.loads(line) for line in output.splitlines()]

    return run


def outcomes(rows):
    return ["error" if "error" in row["verdict"] else row["verdict"]["action"] != "allow" for row in rows]


def write_book(name, **sheets):
    with xlsxwriter.Workbook(name) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)


def read_back(path):
    if path.endswith(".parquet"):
        return pq.read_table(path).to_pylist()
    if path.endswith(".xlsx"):
        header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
        return [dict(zip(header, row, strict=True)) for row in rows]
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.endswith(".tsv") else ","))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,"{}"\n2,{}\n'),
        ("a.CSV", '\ufeffID; Comment Text \r\n\r\n1;{}\r\n;\r\n2;"{}"'),
        ("a.csv", 'Comments\nExported on Monday\n\nid,Message\n1,"{}"\n2,{}\n'),
        ("a.csv", "Messages, by day;;\n;;\nid;body;\n1;{};\n2;{};\n"),
        ("a.csv", "sep=|\nid|text\n1|{}\n2|{}\n"),
        ("a.csv", "text\r{}\r{}\r"),
        ("a.tsv", "id\ttext\n1\t{}\n2\t{}\n"),
        ("a.jsonl", '{{"id": 1, "content": "{}"}}\n\n{{"content": "{}"}}'),
        ("a.txt", "{}\r\n{}\r\n"),
    ],
)
def test_files_as_people_save_them(scan, moderator, name, content):
    rows = scan(name, content.format(*TEXTS))
    assert [row["verdict"] for row in rows] == [verdict.to_dict() for verdict in moderator.check_many(TEXTS)]
    assert all(text in row.values() for text, row in zip(TEXTS, rows, strict=True))


def test_standard_input_keeps_blank_lines():
    done = subprocess.run(
        [sys.executable, "-m", "mannerly", "scan", "-"], input=b"hi\n\nyou idiot\n", capture_output=True
    )
    assert outcomes(map(json.loads, done.stdout.splitlines())) == [False, False, True]
    assert b"Scanned 3 rows" in done.stderr


def test_a_workbook_with_a_title_and_a_second_sheet(scan, cli):
    chat = [["Report"], [], ["id", "Text"], [1, TEXTS[0]], [2, TEXTS[1]]]
    write_book("a.xlsx", notes=[["made", "today"]], chat=chat)
    assert [(row["id"], row["Text"]) for row in scan("a.xlsx", None)] == [(1, TEXTS[0]), (2, TEXTS[1])]
    write_book("a.xlsx", one=chat, two=chat[:-1])
    assert "--sheet with one of: one, two" in cli("scan", "a.xlsx")[2]
    assert len(scan("a.xlsx", None, "--sheet", "two")) == 1


@pytest.mark.parametrize("output", ["out.csv", "out.tsv", "out.parquet", "out.xlsx"])
def test_tables_keep_every_field_and_gain_columns(scan, output):
    rows = [{"text": "hi", "id": 1234567890123456789, "verdict_action": "mine"}] * 200 + [
        {"text": TEXTS[1], "late": [1]}
    ]
    scan("a.jsonl", "\n".join(map(json.dumps, rows)), "-o", output)
    first, *_, last = written = read_back(output)
    assert len(written) == 201
    assert (str(first["id"]), first["input_verdict_action"], first["verdict_action"]) == (
        str(rows[0]["id"]),
        "mine",
        "allow",
    )
    assert (last["late"], json.loads(last["verdict_findings"])[0]["label"]) == ("[1]", "insult")
    assert float(last["verdict_insult"]) > 0.5


def test_parquet_keeps_its_types(scan):
    table = pa.table({"text": TEXTS, "at": [datetime(2026, 1, 2)] * 2, "tags": [[1], []]})
    pq.write_table(table, "a.parquet")
    scan("a.parquet", None, "-o", "out.parquet")
    assert pq.read_table("out.parquet").select(table.column_names).equals(table)


def test_cells_stay_text_in_a_spreadsheet(scan):
    texts = ["=1+1", "@SUM(A1)", "+cmd", "-2+3", "-5"]
    for output, expected in (("out.csv", ["'=1+1", "'@SUM(A1)", "'+cmd", "'-2+3", "-5"]), ("out.xlsx", texts)):
        scan("a.txt", "\n".join(texts), "-o", output)
        assert [row["text"] for row in read_back(output)] == expected


def test_a_bad_row_is_that_rows_error(scan):
    lines = [b'{"text": "hi"}', b"{broken", b"[1]", b'{"id": 1}', b'{"text": {}}', b'{"text": "caf\xe9"}', b"[" * 10**5]
    lines += [json.dumps({"text": "a" * 100_001}).encode(), b'{"text": "you idiot \\ud83d"}']
    rows = scan("a.jsonl", b"\n".join(lines))
    assert outcomes(rows) == [False, *["error"] * 7, True]
    assert rows[1]["line"] == "{broken"


def test_stray_quotes_and_cells_lose_no_row(scan):
    rows = scan("a.csv", 'id,text\n1,"never closed\n2,one,two\n3,you idiot\n4,"two\nlines"\n5,"hi" she said\n')
    assert [row["text"] for row in rows] == ['"never closed', "one,two", "you idiot", "two\nlines", '"hi" she said']
    assert outcomes(rows) == [False, "error", True, False, False]


def test_quotes_in_an_unquoted_tsv_do_not_join_rows(scan):
    rows = scan("a.tsv", 'id\ttext\n1\t"one\n2\ttwo\n3\tthree"\n4\t"two\nlines"\n')
    assert [row["text"] for row in rows] == ['"one', "two", 'three"', "two\nlines"]


def test_a_long_cell_is_read_whatever_limit_the_program_has_set(scan):
    before = csv.field_size_limit()
    assert scan("a.csv", f'text,page\nhi,"{"a" * 2 * before}"')[0]["page"] == "a" * 2 * before
    assert csv.field_size_limit() == before


@pytest.mark.parametrize("compression", ["gz", "bz2", "zst"])
def test_compressed_text_is_read_and_a_cut_copy_is_refused(scan, cli, compression):
    with pa.output_stream(name := f"a.txt.{compression}") as file:
        file.write("\n".join(TEXTS).encode())
    assert [row["text"] for row in scan(name, None)] == TEXTS
    Path(name).write_bytes(Path(name).read_bytes()[:-12])
    code, _, errors = cli("scan", name)
    assert (code, "Truncated" in errors) == (2, True)


def test_a_row_group_is_not_read_whole(tmp_path):
    texts = [random.Random(number).randbytes(500).hex() for number in range(30_000)]
    pq.write_table(pa.table({"text": texts}), tmp_path / "a.parquet")
    before = pa.total_allocated_bytes()
    with open_table(tmp_path / "a.parquet", "parquet") as table:
        assert max(pa.total_allocated_bytes() for _ in table.rows) - before < sum(map(len, texts)) / 3


def test_nan_is_written_as_null(scan):
    assert scan("a.jsonl", '{"text": "hi", "rating": NaN}')[0]["rating"] is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_a_byte_order_mark_is_not_text(scan, encoding):
    assert scan("a.jsonl", '\ufeff{"text": "hi"}'.encode(encoding), "--encoding", encoding)[0]["text"] == "hi"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_can_be_given(scan, cli, encoding):
    assert scan("a.csv", "text\ncafé".encode(encoding), "--encoding", encoding)[0]["text"] == "café"
    assert "--encoding" in cli("scan", "a.csv")[2]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "who,said\na,b", [], "one of: 'who', 'said'"),
        ("a.csv", "kind,said\nreply,a\ncomment,b", [], "one of: 'kind', 'said'"),
        ("a.csv", "message,comment\na,b", [], "one of: 'message', 'comment'"),
        ("a.csv", "id,text\n1,b", ["--column", "body"], "named 'body'"),
        ("a.csv", "text\nb", ["-o", "a.csv"], "replace the input"),
        ("a.csv", "text\nb", ["-o", "out.pdf"], "extension"),
        ("a.csv", "text\nb", ["--encoding", "klingon"], "no encoding"),
        ("a.csv", "text\nb", ["--encoding", "base64"], "no encoding"),
        ("export", "id,body\n1,b", ["--column", "body"], "pass --format"),
        ("a.csv", "text\nb", ["--encoding", "utf-16"], "utf-16"),
        ("a.csv", "id,text\n" + 'x","\n' * 20_000, ["-o", "out.csv"], "never closed"),
        ("a.csv", "text\nb", ["-o", "."], "must be a file"),
        ("a.csv", "text\nb", ["-o", "missing/out.csv"], "does not exist"),
        ("a.pdf", "text", [], "'pdf' is unknown"),
        ("a.xlsx", "text", [], "not a readable xlsx"),
        ("a.parquet", "text", [], "not a readable Parquet"),
        ("a.txt", "thanks " * 5_000, ["-o", "out.xlsx"], "32,767"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_the_cause_and_writes_nothing(cli, tmp_path, name, content, options, message):
    Path(name).write_text(content)
    code, _, errors = cli("scan", name, *options)
    assert code == 2
    assert message in errors
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_an_interrupted_scan_leaves_the_old_output(moderator, tmp_path, name):
    source, output = tmp_path / "a.txt", tmp_path / name
    source.write_text("hello\n" * 40_000)
    output.write_text("old")
    done = []

    def stop_in_the_second_batch(rows):
        done.append(rows)
        if len(done) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        scan_file(moderator, source, output, stop_in_the_second_batch)
    assert output.read_text() == "old"
    assert set(tmp_path.iterdir()) == {source, output}
