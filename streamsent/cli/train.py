"""The `train` command, and the flags that say what to train."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from streamsent.cli.app import Config, app
from streamsent.cli.reading import LabelledInputs, reads_files
from streamsent.errors import UsageError

if TYPE_CHECKING:
    from streamsent.model import Model
    from streamsent.text import Topics


@dataclass
class Training:
    """The flags that say what to train, which `evaluate --folds` takes too."""

    algorithm: Annotated[
        Literal["maxent", "svm", "naive-bayes", "binarised-nb", "bernoulli-nb"] | None,
        Option(help="Default: maxent. naive-bayes is the multinomial kind."),
    ] = None
    start: Annotated[
        str | None,
        Option("--from", metavar="MODEL", help="Adapt this model (a folder, or maxent) instead."),
    ] = None
    classes: Annotated[
        int | None, Option(min=2, max=3, help="2 leaves neutral out. Default: as the data has.")
    ] = None
    balance: Annotated[bool, Option(help="Weigh every class the same.")] = True
    keep_repeats: Annotated[bool, Option("--keep-repeats", help="Learn from copies too.")] = False
    c: Annotated[float | None, Option(help="How far to trust the data. Try 0.1 to 10.")] = None
    weighting: Annotated[
        Literal["binary", "counts", "tfidf"] | None, Option(help="Default: suits the algorithm.")
    ] = None
    ngrams: Annotated[int | None, Option(min=1, max=3, help="Words in a term. Default: 2.")] = None
    backoff: Annotated[
        bool | None, Option("--backoff", help="Use only the longest known n-gram at each word.")
    ] = None
    negation: Annotated[
        Literal["none", "next", "clause", "near"] | None,
        Option(help="Mark the next word, all up to punctuation, or (default) up to three."),
    ] = None
    contrast: Annotated[
        float | None,
        Option(min=0.01, max=1, help="What the clause before 'but' counts for. Default: 0.5."),
    ] = None
    reduce: Annotated[
        Literal["none", "stem", "lemma"] | None, Option(help="Read words as stems or lemmas.")
    ] = None
    stop_words: Annotated[
        str | None,
        Option(metavar="N|FILE|english", help="Drop the N commonest words, or those of a list."),
    ] = None
    select: Annotated[
        Literal["chi2", "mutual-information"] | None, Option(help="Keep only the best terms.")
    ] = None
    keep: Annotated[
        int | None, Option(min=1, help="How many terms --select keeps. Default: 3000.")
    ] = None
    min_count: Annotated[int | None, Option(min=1, help="Leave out rarer terms.")] = None
    subwords: Annotated[
        bool | None, Option(help="Share weights by spelling. Default: on, unless data is plenty.")
    ] = None
    languages: Annotated[
        str | None, Option(metavar="TAG,...", help="The posts' languages. Default: en.")
    ] = None

    def __post_init__(self) -> None:
        self.options = _given(weighting=self.weighting, ngrams=self.ngrams, backoff=self.backoff)
        self.options |= _given(negation=self.negation, contrast=self.contrast, reduce=self.reduce)
        self.options |= _given(select=self.select, keep=self.keep, min_count=self.min_count)
        self.options |= _given(stop_words=_read_stop_words(self.stop_words))
        self.choices = _given(algorithm=self.algorithm, subwords=self.subwords)
        self.choices |= _given(languages=_parse_tags(self.languages))
        if self.start and (fixed := [*self.choices, *self.options]):
            flag = fixed[0].replace("_", "-")
            raise UsageError(
                f"--{flag} cannot go with --from, which keeps that model's own options"
            )
        if self.keep and not self.select:
            raise UsageError("--keep needs --select")

    @cached_property
    def base(self) -> "Model | None":
        from streamsent.model import load_model

        return load_model(self.start) if self.start else None

    def fitter(self, topics: "Topics") -> "Callable[..., Model]":
        """Checks the flags now. The result takes texts, labels and perhaps `on_stage`."""
        from streamsent.training import Recipe, adapt, train

        fitting = _given(c=self.c, classes=self.classes, balance=self.balance)
        if base := self.base:
            return lambda texts, labels, **_: adapt(base, texts, labels, topics=topics, **fitting)
        recipe = Recipe(vectorizer=self.options | {"topics": topics}, **fitting, **self.choices)
        return partial(train, recipe=recipe)

    def for_card(self) -> dict[str, Any]:
        given = self.choices | self.options | _given(c=self.c, balance=self.balance)
        given |= _given(adapted_from=self.base and self.base.name)
        return given | _given(stop_words=self.stop_words and Path(self.stop_words).name)


@app.command()
@reads_files
def train(
    training: Training,
    inputs: LabelledInputs,
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    test: Annotated[
        Path | None, Option(metavar="FILE", help="Posts to keep out of training, and to score on.")
    ] = None,
    config: Config = None,
) -> None:
    """Train a model on labelled posts, and write its folder."""
    from streamsent.model import folder
    from streamsent.settings import load_settings
    from streamsent.text import Topics
    from streamsent.training import without_repeats
    from streamsent.training.card import describe_score, make_card
    from streamsent.training.fitting import STAGES

    settings = load_settings(config)
    fields, topics = settings.fields, Topics(settings.topics)
    fit = training.fitter(topics)
    folder.check_target(out)

    tests = replace(inputs, files=[test]).labelled(fields) if test else ([], [])
    read = inputs.labelled(fields)
    with _stages(STAGES) as on_stage:
        texts, labels = without_repeats(*read, tests[0], training.keep_repeats)
        model = fit(texts, labels, on_stage=on_stage)
    score = describe_score(model, *tests, topics) if test else None
    sources = [path.name for path in inputs.paths]
    model.save(out, make_card(model, sources, labels, training.for_card(), score))

    learnt = sum(label in model.classes for label in labels)
    summary = [
        f"Wrote {model.name} to {out}: {len(model.weights):,} terms, "
        f"classes {', '.join(model.classes)}, from {learnt:,} posts."
    ]
    if dropped := len(read[0]) - len(texts):
        summary.append(f"Left out {dropped:,} repeats{' and test posts' if test else ''}.")
    print(*summary, *([f"It has {score}."] if score else []), file=sys.stderr)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _read_stop_words(given: str | None) -> int | str | list[str] | None:
    import chardet

    if given is None or given == "none":
        return None
    if given.isdecimal():
        return int(given)
    if given == "english":
        return given
    if not Path(given).is_file():
        raise UsageError(f"--stop-words takes a number, english or a file; {given} is no file")
    listed = Path(given).read_bytes()
    return re.findall(r"[^\s,;]+", listed.decode(chardet.detect(listed)["encoding"] or "latin-1"))


def _parse_tags(given: str | None) -> list[str] | None:
    if given is None:
        return None
    tags = [re.split("[-_]", tag.strip().lower())[0] for tag in given.split(",")]
    if not all(re.fullmatch("[a-z]{2,3}", tag) for tag in tags):
        raise UsageError("--languages takes language tags, such as en or de,fr")
    return tags


@contextmanager
def _stages(stages: Sequence[str]) -> Iterator[Callable[[str], object]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), "{task.description}", BarColumn(), TimeElapsedColumn()
    hidden = not sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=hidden) as bar:
        task = bar.add_task("Removing repeats", total=len(stages) + 1)
        yield lambda stage: bar.update(task, description=stage, completed=stages.index(stage) + 1)
