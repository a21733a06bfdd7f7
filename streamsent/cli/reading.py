"""What every command that reads files shares: its arguments, a progress bar, word of bad rows."""

import codecs
import inspect
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from streamsent.errors import StreamsentError, UsageError

if TYPE_CHECKING:
    from streamsent.posts import Batch, Problem, ReadOptions
    from streamsent.settings import Fields

_MOST_REPORTS = 100


class InputFormat(StrEnum):
    LINES = "lines"
    TABLE = "table"


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


def _column(what: str) -> Any:
    return typer.Option(metavar="NAME", help=f"Column or JSON path of {what}.")


@dataclass
class _Files:
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE",
            help="JSON Lines, JSON, CSV, TSV or plain lines, gzipped or not. Default or -: stdin.",
        ),
    ] = None
    input_format: Annotated[
        InputFormat | None, typer.Option(help="Read a message a line, or a table with columns.")
    ] = None
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as cp1250. Default: detected.")
    ] = None
    text_column: Annotated[str | None, _column("the text")] = None

    def __post_init__(self) -> None:
        self.paths = self.files or [Path("-")]
        self._reports: Counter[str] = Counter()
        for path in self.paths:
            if str(path) != "-" and (path.is_dir() or not path.exists()):
                raise UsageError(
                    f"{path} is a folder" if path.is_dir() else f"{path} does not exist"
                )
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise UsageError(f"--encoding: {self.encoding!r} is not a known encoding") from None

    def _options(
        self, fields: "Fields", flags: dict[str, str | None], **more: Any
    ) -> "ReadOptions":
        from streamsent.posts import ReadOptions

        given = {role: name for role, name in (flags | {"text": self.text_column}).items() if name}
        return ReadOptions(
            fields=fields.model_copy(update=given),
            format=self.input_format.value if self.input_format else None,
            encoding=self.encoding and codecs.lookup(self.encoding).name,
            **more,
        )

    def _report(self, file: str, problems: "list[Problem]", outcome: str) -> None:
        for line, detail in problems[: max(0, _MOST_REPORTS - self._reports[outcome])]:
            print(f"{file}, line {line}: {detail} ({outcome})", file=sys.stderr)
        self._reports[outcome] += len(problems)

    @contextmanager
    def _watch(self, path: Path, with_bar: bool = True) -> "Iterator[Callable[[Batch], None]]":
        """Follows a file's batches, and says so if its code page had to be assumed."""
        encodings = set()

        def see(batch: "Batch") -> None:
            encodings.add(batch.encoding)
            show(batch)

        with _progress(path, with_bar) as show:
            yield see
        if "cp1252" in encodings and not self.encoding:
            print(f"{path} was read as Windows-1252: if wrong, give --encoding", file=sys.stderr)

    def _sum_up(self) -> None:
        for outcome, count in self._reports.items():
            if count > _MOST_REPORTS:
                print(f"... and {count - _MOST_REPORTS:,} more ({outcome})", file=sys.stderr)


@dataclass
class Inputs(_Files):
    id_column: Annotated[str | None, _column("the id")] = None
    time_column: Annotated[str | None, _column("the time")] = None
    lang_column: Annotated[str | None, _column("the language")] = None
    author_column: Annotated[str | None, _column("the author")] = None
    date_order: Annotated[
        DateOrder | None, typer.Option(help="Whether 03/04/2025 has the day or the month first.")
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.posts = self.skipped = self.rejected = 0

    def batches(self, fields: "Fields", with_bar: bool = True) -> "Iterator[Batch]":
        """Every file's rows, in order. Fails at the end if there were bad rows and nothing else."""
        from streamsent.posts import read_posts

        flags = {"id": self.id_column, "time": self.time_column}
        flags |= {"lang": self.lang_column, "author": self.author_column}
        day_first = self.date_order and self.date_order is DateOrder.DMY
        options = self._options(fields, flags, day_first=day_first)
        for path in self.paths:
            with self._watch(path, with_bar) as show:
                for batch in read_posts(path, options):
                    self.posts += len(batch.posts)
                    self.skipped += batch.skipped
                    self.rejected += len(batch.rejects)
                    self._report(batch.file, batch.rejects, "rejected")
                    self._report(batch.file, batch.unread_times, "kept without a time")
                    yield batch
                    show(batch)
        self._sum_up()
        if self.rejected and not self.posts:
            raise StreamsentError("no row could be read as a post")


@dataclass
class LabelledInputs(_Files):
    label_column: Annotated[str | None, _column("the label")] = None
    labels: Annotated[
        str | None,
        typer.Option(
            metavar="NEG,[NEU,]POS", help="How the labels are written, such as 0,1,2 or bad,good."
        ),
    ] = None

    def labelled(self, fields: "Fields") -> tuple[list[str], list[str]]:
        """Every file's texts and their labels; never none."""
        from streamsent.posts import read_labelled

        codes = tuple(self.labels.split(",")) if self.labels else None
        if codes and not 2 <= len(set(codes)) == len(codes) <= 3:
            raise UsageError("--labels takes NEGATIVE,NEUTRAL,POSITIVE or NEGATIVE,POSITIVE")
        options = self._options(fields, {}, label_column=self.label_column, label_codes=codes)
        texts, labels = [], []
        for path in self.paths:
            with self._watch(path) as show:
                examples = read_labelled(path, options, show)
            self._report("stdin" if str(path) == "-" else str(path), examples.problems, "left out")
            texts += examples.texts
            labels += examples.labels
        self._sum_up()
        if not texts:
            raise StreamsentError("no labelled post was found")
        return texts, labels


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each dataclass parameter, such as Inputs, as flags."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in own if is_dataclass(each.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def with_inputs(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members[name]})
        command(**given)

    flags = [each for each in own if each.name not in groups]
    flags += [each for group in members.values() for each in group.values()]
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in flags]
    with_inputs.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_inputs.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_inputs


@contextmanager
def _progress(path: Path, is_wanted: bool) -> "Iterator[Callable[[Batch], object]]":
    """A bar, if someone is watching. It clears itself when the file ends."""
    if not (is_wanted and path.is_file() and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(path.name), total=path.stat().st_size)
        yield lambda batch: bar.update(task, completed=batch.bytes_read)
