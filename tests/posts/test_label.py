import csv
import io
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from streamsent.cli.app import app
from streamsent.errors import StreamsentError, UsageError


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, ["label", *map(str, arguments)], stdin, catch_exceptions=False)


def test_files_are_labelled_in_order_past_bad_rows(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text":"I love it"}\n{"text":\n{"delete":{}}\n')
    (tmp_path / "b.csv").write_text("lang;Tweet\nen;This is awful\nde;Alles super\n")
    done = run(tmp_path / "a.jsonl", tmp_path / "b.csv")
    labels = [json.loads(line)["label"] for line in done.stdout.splitlines()]
    assert (done.exit_code, labels) == (0, ["positive", "negative", "unscored"])
    assert "a.jsonl, line 2: the JSON is cut off" in done.stderr
    assert "labelled 3, skipped 1, rejected 1" in done.stderr


def test_csv_holds_the_records_and_no_formula(tmp_path):
    posts = [
        {"id": "=1", "text": '=SUM(A1);"x",\nnull', "author": "@a", "date": 1741089600},
        {"id": "2", "text": "awful", "lang": "de"},
    ]
    path = tmp_path / "posts.json"
    path.write_text(json.dumps(posts))
    output = run(path, "--format", "csv").stdout_bytes.decode("utf-8-sig")
    first, second = csv.DictReader(io.StringIO(output, newline=""))
    record = json.loads(run(path).stdout.splitlines()[0])
    assert [first[name] for name in ("id", "text", "author")] == [
        f"'{posts[0][name]}" for name in ("id", "text", "author")
    ]
    assert (first["created_at"], float(first["score"])) == (record["created_at"], record["score"])
    assert {name: float(first[name]) for name in record["probabilities"]} == record["probabilities"]
    assert (second["label"], second["score"], second["repost"]) == ("unscored", "", "false")


def test_flags_settle_a_table(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_bytes("when,words\n03/04/2025,żle\n".encode("cp1250"))
    flags = "--text-column words --time-column when --date-order dmy --encoding cp1250"
    record = json.loads(run(path, *flags.split()).stdout)
    assert (record["text"], record["created_at"]) == ("żle", "2025-04-03T00:00:00Z")


def test_failures(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        run(tmp_path / "missing.csv")
    with pytest.raises(UsageError, match="encoding"):
        run("--encoding", "rot13")
    with pytest.raises(StreamsentError, match="no row"):
        run(stdin='{"words": "a"}\n')


@pytest.mark.parametrize("header", [b"", b"id,text\n"])
def test_a_line_on_stdin_is_answered_before_the_next_arrives(header):
    command = [sys.executable, "-m", "streamsent", "label"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as job:
        job.stdin.write(header)
        for text in (b"one", b"two"):
            job.stdin.write((b"1," if header else b"") + text + b"\n")
            assert json.loads(job.stdout.readline())["text"] == text.decode()
        job.stdin.close()
    assert job.returncode == 0
