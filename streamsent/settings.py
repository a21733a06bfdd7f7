"""Every setting: a YAML file, under STREAMSENT_SECTION__KEY variables, under flags."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    ImportString,
    SecretStr,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from streamsent.errors import UsageError

ALL = "_all"
"""The built-in topic that every post belongs to."""

_UNIT_SECONDS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1, "ms": 0.001}
_MOST_STEPS = 1_000_000
_YAML_HINT = "indent with spaces, and quote terms that start with @, # or *"


def _parse_duration(value: object) -> float:
    parts = re.fullmatch(r"(\d+(?:\.\d+)?) ?(ms|[dhms])", str(value).strip())
    if not parts:
        raise ValueError(f"{value!r} is not a duration: give a number and a unit, as in 90s or 7d")
    return float(parts[1]) * _UNIT_SECONDS[parts[2]]


def format_duration(seconds: float) -> str:
    """900 gives '15m'."""
    unit = next((unit for unit, size in _UNIT_SECONDS.items() if seconds % size == 0), "ms")
    return f"{round(seconds / _UNIT_SECONDS[unit])}{unit}"


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


Seconds = Annotated[float, BeforeValidator(_parse_duration)]
WholeSeconds = Annotated[int, BeforeValidator(_parse_duration), Field(gt=0)]
Term = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
TopicName = Annotated[Term, StringConstraints(max_length=100)]
Terms = Annotated[tuple[Term, ...], BeforeValidator(_as_list)]
KafkaName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._-]{1,200}$")]
Output = Literal["posts", "rejects", "windows", "shifts", "evidence", "partials", "snapshots"]
OUTPUTS: tuple[Output, ...] = get_args(Output)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Security(Section):
    protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    ca_file: FilePath | None = None
    cert_file: FilePath | None = None
    key_file: FilePath | None = None
    key_password: SecretStr | None = None
    verify_hostname: bool = True
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] | None = None
    username: str | None = None
    password: SecretStr | None = None
    password_file: FilePath | None = None
    token_file: FilePath | None = None
    token_source: ImportString[Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _imply_protocol(cls, given: Any) -> Any:
        """Credentials or certificates alone must never end in a plain connection."""
        if not isinstance(given, dict) or "protocol" in given:
            return given
        used = {key for key, value in given.items() if value is not None}
        if used & {"mechanism", "username"}:
            return given | {"protocol": "SASL_SSL"}
        return given | {"protocol": "SSL"} if used else given

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        secret = self.password or self.password_file or self.token_file or self.token_source
        if not self.protocol.endswith("SSL") and (self.ca_file or self.cert_file):
            raise ValueError("certificates need the protocol SSL or SASL_SSL")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs a cert_file")
        if not self.protocol.startswith("SASL"):
            if self.mechanism or self.username or secret:
                raise ValueError("credentials need a mechanism, and SASL_SSL or SASL_PLAINTEXT")
        elif self.mechanism is None:
            raise ValueError("SASL needs a mechanism, such as SCRAM-SHA-512")
        elif self.mechanism == "OAUTHBEARER":
            if not (self.token_file or self.token_source):
                raise ValueError("OAUTHBEARER needs a token_file or a token_source")
        elif not (self.username and (self.password or self.password_file)):
            raise ValueError(f"{self.mechanism} needs a username, and a password or password_file")
        return self


class Kafka(Section):
    bootstrap_servers: str = "localhost:9092"
    input: KafkaName = "tweets"
    group: KafkaName = "streamsent"
    start: Literal["earliest", "latest"] = "earliest"
    posts: KafkaName | None = None
    rejects: KafkaName | None = None
    windows: KafkaName | None = None
    shifts: KafkaName | None = None
    evidence: KafkaName | None = None
    replication_factor: Annotated[int, Field(ge=1)] | None = None
    compression: Literal["none", "snappy", "zstd"] = "none"
    session_timeout: Annotated[WholeSeconds, Field(ge=2)] = 10
    security: Security = Security()

    def name_of(self, output: Output) -> str:
        """The Kafka topic that holds an output."""
        return getattr(self, output, None) or f"{self.group}.{output}"

    @field_validator("bootstrap_servers", mode="before")
    @classmethod
    def _check_servers(cls, given: object) -> str:
        servers = ",".join(map(str, given)) if isinstance(given, list) else str(given)
        servers = servers.replace(" ", "")
        if not all(re.fullmatch(r"([\w.-]+|\[[\w:]+\])(:\d{1,5})?", s) for s in servers.split(",")):
            raise ValueError("give host:port, or several with commas between")
        return servers

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [self.input, *map(self.name_of, OUTPUTS)]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"the Kafka topic {twice.pop()} is given two jobs")
        return self


class Http(Section):
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65_535)] = 9464


class ModelChoice(Section):
    path: str | None = None


class Fields(Section):
    """Dotted paths into JSON of a shape that streamsent does not know, or a table's columns."""

    text: str | None = None
    id: str | None = None
    time: str | None = None
    lang: str | None = None
    author: str | None = None


class Privacy(Section):
    omit_text: bool = False


class Windows(Section):
    step: WholeSeconds = 60
    sizes: Annotated[tuple[WholeSeconds, ...], BeforeValidator(_as_list), Field(min_length=1)] = (
        60,
        900,
        3_600,
    )
    refresh: Seconds = 2
    grace: Seconds = 10
    retention: WholeSeconds = 7 * 86_400
    time: Literal["created", "arrival"] = "created"

    @model_validator(mode="after")
    def _sizes_fit_step(self) -> Self:
        for size in self.sizes:
            if size % self.step:
                raise ValueError(
                    f"the size {format_duration(size)} is not a multiple of "
                    f"the step {format_duration(self.step)}"
                )
            if size // self.step > _MOST_STEPS:
                raise ValueError(f"the size {format_duration(size)} is over {_MOST_STEPS:,} steps")
        return self


class Shifts(Section):
    sensitivity: Literal["low", "normal", "high"] = "normal"


class TopicRule(Section):
    """A post needs one of `any`, one of `require` if there are any, and none of `exclude`."""

    any: Annotated[Terms, Field(min_length=1)]
    require: Terms = ()
    exclude: Terms = ()

    @model_validator(mode="before")
    @classmethod
    def _expand_short_form(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"any": given}


class Settings(Section):
    kafka: Kafka = Kafka()
    http: Http = Http()
    model: ModelChoice = ModelChoice()
    fields: Fields = Fields()
    privacy: Privacy = Privacy()
    windows: Windows = Windows()
    shifts: Shifts = Shifts()
    topics: Annotated[dict[TopicName, TopicRule], Field(max_length=10_000)] = {}

    @field_validator("topics")
    @classmethod
    def _names_are_usable(cls, topics: dict[str, TopicRule]) -> dict[str, TopicRule]:
        for name in topics:
            if name == ALL or "|" in name:
                raise ValueError(f"rename {name!r}: {ALL} is built in, and | separates key parts")
        return topics


def load_settings(path: Path | None = None, flags: dict[str, Any] | None = None) -> Settings:
    """`flags` maps dotted keys, such as 'model.path', to values; None stands for 'not given'."""
    given = _read_file(path) if path else {}
    for name, value in sorted(os.environ.items()):
        if name.startswith("STREAMSENT_") and "__" in name:
            keys = name.removeprefix("STREAMSENT_").lower().split("__")
            _put(given, keys, _read_variable(name, value))
    for dotted, flag in (flags or {}).items():
        if flag is not None:
            _put(given, dotted.split("."), flag)
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        # pydantic's own text repeats the input, which may hold a secret.
        raise UsageError("; ".join(map(_describe, error.errors()))) from None


class _Loader(yaml.SafeLoader):
    """Keeps scalars as typed (the brand No, the password 007), and refuses a repeated key."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, form) for tag, form in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key {key.value} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _parse_yaml(source: bytes | str, origin: str) -> Any:
    try:
        return yaml.load(source, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # Beyond single characters, what YAML quotes from the line may be a secret.
        problem = re.sub(r" '[^'<]{3,}'", "", str(error.problem))
        raise UsageError(f"{origin}, line {line}: {problem} ({_YAML_HINT})") from None
    except yaml.YAMLError:
        raise UsageError(f"{origin} is not UTF-8 or UTF-16 text: save it as UTF-8") from None


def _read_file(path: Path) -> dict[str, Any]:
    try:
        given = _parse_yaml(path.read_bytes(), str(path)) or {}
    except OSError as error:
        raise UsageError(f"cannot read the settings file {path}: {error.strerror}") from None
    if not isinstance(given, dict):
        raise UsageError(f"{path} must hold sections, such as 'kafka:' and 'topics:'")
    return {key: value for key, value in given.items() if value is not None}


def _read_variable(name: str, value: str) -> Any:
    """Lists and mappings are written as in YAML; a secret or an address is taken as it stands."""
    is_collection = value.startswith(("[", "{")) and not name.startswith("STREAMSENT_KAFKA__")
    return _parse_yaml(value, name) if is_collection else value


def _put(tree: dict[str, Any], keys: list[str], value: Any) -> None:
    *parents, last = keys
    for key in parents:
        if not isinstance(tree.get(key), dict):
            tree[key] = {}
        tree = tree[key]
    tree[last] = value


def _describe(error: Any) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return f"unknown setting {key}"
    if error["input"] is None and error["loc"][0] == "topics":
        return f"setting {key} is empty ({_YAML_HINT})"
    return f"setting {key}: {error['msg'].removeprefix('Value error, ')}"
