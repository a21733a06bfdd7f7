import pytest

from streamsent.errors import UsageError
from streamsent.settings import TopicRule, load_settings


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **flags):
        path = tmp_path / "settings.yaml"
        path.write_bytes(text.encode(encoding))
        return load_settings(path, flags)

    return load


def test_flags_override_variables_which_override_the_file(load, monkeypatch):
    monkeypatch.setenv("STREAMSENT_KAFKA__INPUT", "variable")
    monkeypatch.setenv("STREAMSENT_KAFKA__GROUP", "variable")
    monkeypatch.setenv("STREAMSENT_WINDOWS__SIZES", "[5m, 1d]")
    monkeypatch.setenv("STREAMSENT_PORT", "tcp://127.0.0.1:9464")
    settings = load("kafka: {input: file, group: file, start: latest}", **{"kafka.group": "flag"})
    kafka = settings.kafka
    assert (kafka.start, kafka.input, kafka.name_of("posts")) == (
        "latest",
        "variable",
        "flag.posts",
    )
    assert settings.windows.sizes == (300, 86_400)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_terms_stay_as_they_were_typed(load, encoding):
    settings = load("topics:\r\n  on: [On, 007, 1.10, Häagen]\r\n  x: y\r\nhttp:\r\n", encoding)
    assert settings.topics == {
        "on": TopicRule(any=["On", "007", "1.10", "Häagen"]),
        "x": TopicRule(any=["y"]),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kafka: {inptu: x}", "unknown setting kafka.inptu"),
        ("windows: {step: 60}", "give a number and a unit"),
        ("windows: {step: 7m}", "1m is not a multiple of the step 7m"),
        ("topics:\n  a: [a]\n  a: [b]", "line 3: the key a is given twice"),
        ("topics: {a: [@handle]}", "quote terms"),
        ("topics:\n  a:\n    - a\n    - #hashtag", "quote terms"),
        ("topics: {_all: [a]}", "built in"),
        ("kafka: {posts: tweets}", "tweets is given two jobs"),
        ("kafka: {bootstrap_servers: 'http://broker'}", "give host:port"),
        ("kafka: {security: {username: u, password: hunter2}}", "needs a mechanism"),
        ("kafka: {security: {protocol: PLAINTEXT, password: hunter2}}", "credentials need"),
        ("kafka: {security: {password: *hunter2}}", "line 1"),
        ("- a list", "must hold sections"),
    ],
)
def test_wrong_settings_are_named_in_one_line_without_secrets(load, text, message):
    with pytest.raises(UsageError) as refusal:
        load(text)
    line = str(refusal.value)
    assert message in line and "\n" not in line and "hunter2" not in line


def test_credentials_imply_tls_and_never_print(load):
    settings = load("kafka: {security: {mechanism: PLAIN, username: u, password: hunter2}}")
    assert settings.kafka.security.protocol == "SASL_SSL"
    assert "hunter2" not in repr(settings)
