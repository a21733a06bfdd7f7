import gzip
import json
from datetime import UTC, datetime

import pytest

from streamsent.errors import StreamsentError, UsageError
from streamsent.posts import Decoder, Post, ReadOptions, read_labelled, read_posts, source
from streamsent.settings import Fields

TEXTS = ["Zentro isn’t good, at all", 'Häagen-Dazs; "great"', "two\nlines"]
ROWS = '1,"Zentro isn’t good, at all"\n2,"Häagen-Dazs; ""great"""\n3,"two\nlines"\n'
CSV = "tweet_id,text\n" + ROWS
ITEMS = [{"id": number, "text": text} for number, text in enumerate(TEXTS, 1)]
JSONL = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in ITEMS)


@pytest.fixture
def save(tmp_path):
    def save(content, name="posts.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def posts_in(path, **options):
    return [post for batch in read_posts(path, ReadOptions(**options)) for post in batch.posts]


def texts_in(path, **options):
    return [post.text for post in posts_in(path, **options)]


def bad_lines(path):
    return [line for batch in read_posts(path, ReadOptions()) for line, _ in batch.rejects]


SAVED = {
    "csv": CSV,
    "crlf": CSV.replace('"\n', '"\r\n'),
    "cr": CSV.replace('"\n', '"\r').replace("text\n", "text\r"),
    "no final line end": CSV.strip(),
    "semicolons": CSV.replace(',"', ';"').replace(",text", ";text"),
    "tabs": CSV.replace(',"', '\t"').replace(",text", "\ttext"),
    "spaces": CSV.replace(',"', ', "').replace(",text", ", text"),
    "title": "Tweets,\nExported in March\n\n" + CSV,
    "sep line": "sep=,\n" + CSV,
    "empty rows": CSV.replace("\n2", "\n,\n\n2") + ",\n",
    "repeated header": CSV.replace("\n2", "\ntweet_id,text\n2"),
    "ids as floats": CSV.replace(',"', '.0,"'),
    "other names": "Tweet ID,TweetText\n" + ROWS,
    **{name: CSV.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")},
    "gzip": gzip.compress(CSV.encode("utf-16")),
    "json lines": JSONL,
    "json lines from powershell": JSONL.replace("\n", "\r\n").encode("utf-16"),
    "json lines in cp1252": JSONL.encode("cp1252"),
    "array": json.dumps(ITEMS),
    "indented array": json.dumps(ITEMS, indent=2, ensure_ascii=False),
    "unindented array": json.dumps(ITEMS, indent=0),
    "indented objects": "".join(json.dumps(item, indent=4) for item in ITEMS),
    "indented page": json.dumps({"data": ITEMS}, indent=1),
    "an array a line": "\n".join(json.dumps([item]) for item in ITEMS),
    "archive": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": x} for x in ITEMS], indent=2),
}


@pytest.mark.parametrize("name", ["posts.csv", "posts"])
@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_posts(save, way, name):
    assert posts_in(save(SAVED[way], name)) == [Post(str(x["id"]), x["text"]) for x in ITEMS]


@pytest.mark.parametrize(
    ("head", "row", "tail"),
    [
        ("id,text\r\n", '{},"é\r\n""x"""\r\n', ""),
        ("", '{{"id":{},"text":"é\\r\\n\\"x\\""}}\r\n', ""),
        ("[", '{{"id":{},"text":"é\\r\\n\\"x\\""}},', "]"),
        ("[\n", ' {{\n  "id":{},\n  "text":"é\\r\\n\\"x\\""\n }},\n', "]"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_row_is_harmed_where_chunks_meet(save, monkeypatch, head, row, tail, encoding):
    monkeypatch.setattr(source, "_CHUNK_BYTES", 101)
    path = save((head + "".join(map(row.format, range(300))) + tail).encode(encoding))
    assert posts_in(path) == [Post(str(number), 'é\r\n"x"') for number in range(300)]


def test_an_accent_far_into_a_windows_file(save):
    path = save(("text\n" + "plain words\n" * 30_000 + "it isn’t a café\n").encode("cp1252"))
    assert texts_in(path)[-1] == "it isn’t a café"


def test_a_stray_byte_harms_only_its_line(save):
    path = save(b'{"text":"a"}\n{"text":"caf\xe9"}\n' + '{"text":"😍"}\n'.encode(), "p.jsonl")
    assert texts_in(path) == ["a", "caf\ufffd", "😍"]
    path = save(b'{"text":"a"}\n\xff\xfe\xfd\xfc\xfb\n{"text":"b"}\n', "p.jsonl")
    assert (texts_in(path), bad_lines(path)) == (["a", "b"], [2])


@pytest.mark.parametrize(
    "lines",
    [
        ["content"],
        ["Feedback, please"],
        ["good, really", "bad, really", "fine, really"],
        ["love it", "text", "message, comment"],
        ["fun ;)", "nice ;)", "ok ;)"],
        ['"Best" airline', "[update] late", "// so slow", "a\u2028b"],
    ],
)
def test_lines_of_text_are_not_taken_for_a_table(save, lines):
    assert texts_in(save("\n".join(lines), "posts.txt")) == lines


def test_one_column_needs_neither_quotes_nor_a_header(save):
    assert texts_in(save('Tweet\ngood, really\n"a, b"\n')) == ["good, really", "a, b"]
    assert texts_in(save("this is good, really\nbad\n")) == ["this is good, really", "bad"]


@pytest.mark.parametrize(
    ("content", "texts", "bad"),
    [
        ("id,text,x\n1,a,0\n2,b,c,0\n3\n4,d\n", ["a", "d"], [3, 4]),
        ('id,text\n1,"open\n2,b\n3,"c,\nd"\n', ['"open', "b", "c,\nd"], []),
        ('id\ttext\n1\t"Best" ever\n2\t"a\n3\tb"\n', ['"Best" ever', '"a', 'b"'], []),
        ('id,text\n1,"say \\"hi\\", ok"\n', ['say "hi", ok'], []),
        (f"id,text\n1,{'x' * 200_000}\n2,b\n", ["b"], [2]),
        ('{"text":"a\n\n{"text":"b"}\n{"delete":{}}\n{"text":7}\n', ["b"], [1, 5]),
        ('[\n {"text": "a"},\n {"text": b},\n {\n  "text": "c"\n },\n {"te', ["a", "c"], [3, 7]),
        ('{"text":"a"}\n' + "x" * 2**24 + '\n{"text":"b"}', ["a", "b"], [2]),
    ],
    ids=range(8),
)
def test_a_bad_row_is_reported_by_line_and_the_rest_goes_on(save, content, texts, bad):
    path = save(content)
    assert (texts_in(path), bad_lines(path)) == (texts, bad)


def test_a_cut_off_archive_gives_its_rows_and_then_fails(save):
    packed = gzip.compress(b"".join(b"post %d\n" % number for number in range(9000)))
    batches = read_posts(save(packed[:-2000], "posts.gz"), ReadOptions())
    assert len(next(batches).posts) > 5000
    with pytest.raises(StreamsentError, match="cut off"):
        next(batches)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,tweet\na,b\n", "'text', 'tweet'.*--text-column"),
        ("tweet_id,words\n1,b\n", "--text-column"),
        ("Words\ngood\n", "--text-column"),
        ("text,date\na,03/04/2025\n", "line 2.*03/04/2025.*--date-order"),
        (b"PK\x03\x04...", "save it as CSV"),
    ],
)
def test_doubt_names_the_way_out(save, content, message):
    with pytest.raises(UsageError, match=message):
        posts_in(save(content))


def test_columns_by_name_or_number(save):
    assert texts_in(save("text,tweet\na,b\n"), fields=Fields(text="Tweet")) == ["b"]
    assert texts_in(save("1,a\n2,b\n"), fields=Fields(text="2")) == ["a", "b"]
    assert texts_in(save("id,text,text\n1,a,b\n"), fields=Fields(text="3")) == ["b"]


def test_one_clear_date_anywhere_settles_the_others(save, monkeypatch):
    monkeypatch.setattr(source, "_CHUNK_BYTES", 100)
    content = "text,date,time\n" + "a,03/04/2025,12:30\n" * 50
    for last, month, day in (("13/04/2025", 4, 3), ("04/13/2025", 3, 4)):
        first = posts_in(save(f"{content}b,{last},\n"))[0]
        assert first.created_at == datetime(2025, month, day, 12, 30, tzinfo=UTC)
    assert posts_in(save(content), day_first=True)[0].created_at.month == 4


def test_an_unread_time_in_json_is_reported(save):
    path = save('{"text":"a","date":"03/04/2025"}\n')
    [(line, detail)] = next(read_posts(path, ReadOptions())).unread_times
    assert line == 1
    assert "--date-order" in detail
    assert posts_in(path, day_first=False)[0].created_at == datetime(2025, 3, 4, tzinfo=UTC)


def test_missing_and_rounded_ids_are_filled_stably_and_distinctly(save):
    paths = [
        save("id,text\n,a\n1.89689E+18,a\n1.89689E+18,a\n", "2024/posts.csv"),
        save("id,text\n,a\n", "2025/posts.csv"),
        save('["a", "a", {"data": [{"text": "a"}, {"text": "a"}]}]', "posts.json"),
    ]
    ids, again = ([post.id for path in paths for post in posts_in(path)] for _ in range(2))
    assert ids == again
    assert len(set(ids) - {None}) == 8


def test_messages_are_read_as_their_rows_were(save):
    table = "text,created_at,lang,user,is_retweet\nH&amp;M &amp;lt;,2025-03-04 12:00,en,a,TRUE\n"
    [batch] = read_posts(save(table), ReadOptions())
    assert Decoder(Fields()).decode(batch.messages()[0]) == batch.posts
    assert (batch.posts[0].text, batch.posts[0].repost) == ("H&M &lt;", True)
    [batch] = read_posts(save(JSONL), ReadOptions())
    assert batch.messages() == JSONL.encode().splitlines()


def test_sentiment140(save):
    row = '"{}","146781","Mon Apr 06 22:19:45 PDT 2009","NO_QUERY","user_a","so, so"\n'
    path = save(row.format(0) + row.format(4))
    time = datetime(2009, 4, 7, 5, 19, 45, tzinfo=UTC)
    assert posts_in(path) == [Post("146781", "so, so", time, None, "user_a")] * 2
    assert read_labelled(path, ReadOptions()).labels == ["negative", "positive"]


def labelled_csv(codes):
    header = "tweet_id,sentiment_confidence,airline_sentiment,content\n"
    return header + "".join(f"1,0.5,{code},a\n" for code in codes.split())


@pytest.mark.parametrize(
    "codes", ["Negative NEUTRAL pos", "0 1 2", "0 2 4", "-1 0 +1", "0.0 1.0 2.0", "−1 -0 1"]
)
def test_label_codings(save, codes):
    as_json = "\n".join(json.dumps({"text": "a", "Label": code}) for code in codes.split())
    for content in (labelled_csv(codes), as_json):
        examples = read_labelled(save(content), ReadOptions())
        assert examples.labels == ["negative", "neutral", "positive"]


@pytest.mark.parametrize("codes", ["0 1", "0 2", "1 2", "1 2 3 4 5", "1 2 3", "bad good"])
def test_an_unclear_coding_needs_the_flag(save, codes):
    path, [low, *_, high] = save(labelled_csv(codes)), codes.split()
    with pytest.raises(UsageError, match="--labels"):
        read_labelled(path, ReadOptions())
    examples = read_labelled(path, ReadOptions(label_codes=(low, high)))
    assert examples.labels == ["negative", "positive"]


@pytest.mark.parametrize("codes", ["neg irrelevant neu pos", "0 99 1 2"])
def test_an_unknown_label_is_a_bad_row(save, codes):
    examples = read_labelled(save(labelled_csv(codes)), ReadOptions())
    assert (len(examples.texts), [line for line, _ in examples.problems]) == (3, [3])
