import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from streamsent import load_model
from streamsent.errors import StreamsentError
from streamsent.model import CLASSES, Model, folder
from streamsent.text import Topics

STORED = Path(__file__).parents[1] / "stored" / "model-v1"
MODEL = load_model(STORED)


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "model"))


def test_a_folder_of_format_1_still_opens_and_scores_the_same():
    """Never write this folder or its scores again: users have models like it."""
    expected = json.loads(STORED.with_name("model-v1-scores.json").read_text("utf-8"))
    assert np.allclose(MODEL.predict_proba(expected), list(expected.values()), atol=1e-5)
    assert (MODEL.classes, MODEL.languages) == (CLASSES, {"en"})


@pytest.mark.parametrize("name", ["maxent", "naive-bayes"])
def test_bundled_models_open_by_name(name):
    model = load_model(name)
    assert model.name.startswith(f"{name}-")
    assert model.predict(["I love it", "I hate it"]) == ["positive", "negative"]


def test_the_name_follows_the_contents_and_survives_saving(tmp_path):
    assert Model(MODEL.features, CLASSES, MODEL.weights, MODEL.bias).name == MODEL.name
    other = Model(MODEL.features, CLASSES, 2 * MODEL.weights, MODEL.bias)
    other.save(tmp_path / "other")
    again = load_model(tmp_path / "other")
    assert again.name == other.name != MODEL.name
    assert (again.predict_proba(["not bad"]) == other.predict_proba(["not bad"])).all()


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        ("", False),
        (" \n…!!! 12345", False),
        ("RT @a: @b https://t.co/x $ZEN", False),
        ("Доставка была ужасной, Zentro 😡", False),
        ("新しいiPhoneが好き", False),
        ("خدمة سيئة", False),
        ("😍", True),
        ("@a :(", True),
        ("#fail", True),
        ("𝐛𝐚𝐝", True),
        ("oh well ¯\\_(ツ)_/¯", True),
        ("lovely day \ud83d", True),
    ],
)
def test_what_can_be_read(text, readable):
    assert MODEL.score([text], Topics({})).readable.tolist() == [readable]
    assert (MODEL.predict([text]) != ["unscored"]) == readable


def test_any_iterable_of_strings_will_do():
    texts = ["so good", "so bad"]
    for given in tuple(texts), iter(texts), np.array(texts), np.array(texts, object):
        assert MODEL.predict(given) == ["positive", "negative"]
    assert (MODEL.predict([]), MODEL.predict_proba([]).shape) == ([], (0, 3))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("so good", "not one text"),
        (["fine", float("nan")], "text 1 is of type float"),
        ([b"bytes"], "text 0 is of type bytes"),
        (np.array([["a"]]), "one column"),
    ],
)
def test_anything_else_is_named(given, message):
    with pytest.raises(TypeError, match=message):
        MODEL.predict(given)


def test_threads_can_share_a_model():
    texts = ["so good", "not good but #badservice", "at the depot"] * 2_000
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(MODEL.predict_proba, [texts] * 8))
    assert (np.array(results) == np.tile(MODEL.predict_proba(texts[:3]), (2_000, 1))).all()


@pytest.mark.parametrize("name", sorted(folder.FILES - {folder.CARD}))
@pytest.mark.parametrize("damage", ["lost", "emptied", "cut", "altered", "garbled"])
def test_damage_to_any_file_is_one_clear_line(copy, name, damage):
    data = (copy / name).read_bytes()
    middle = len(data) * 2 // 3
    (copy / name).unlink()
    if damage != "lost":
        altered = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
        garbled = data[:12] + b"((" + data[14:]
        spoilt = {"emptied": b"", "cut": data[:middle], "altered": altered, "garbled": garbled}
        (copy / name).write_bytes(spoilt[damage])
    with pytest.raises(StreamsentError) as caught:
        load_model(copy)
    assert str(copy) in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_pickle_is_never_opened(copy):
    np.save(copy / "weights.npy", np.array([print], object))
    with pytest.raises(StreamsentError, match=r"weights\.npy is cut off, or is not the array"):
        load_model(copy)


def test_a_sound_checksum_does_not_excuse_a_word_out_of_range(tmp_path):
    entries = MODEL.features.entries.copy()
    entries["second"][-1] = len(entries)
    features = replace(MODEL.features, entries=entries)
    Model(features, CLASSES, MODEL.weights, MODEL.bias).save(tmp_path)
    with pytest.raises(StreamsentError, match="a word that is not there"):
        load_model(tmp_path)


def test_a_newer_format_asks_for_an_upgrade(copy):
    (copy / "model.json").write_text('{"format": 2}')
    with pytest.raises(StreamsentError, match="upgrade streamsent"):
        load_model(copy)


def test_windows_line_ends_do_no_harm(copy):
    for path in copy / "words.txt", copy / "model.json":
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_model(copy).name == MODEL.name


def test_the_scanner_runs_with_nowhere_to_cache_and_without_scikit_learn():
    script = f"""if True:
        import sys, tempfile
        def refuse(*args, **kwargs): raise PermissionError
        tempfile.TemporaryFile = refuse  # Numba's test of whether a folder is writable.
        sys.modules["sklearn"] = None
        from streamsent import load_model
        from streamsent.text.table import _fill
        print(load_model({str(STORED)!r}).name, _fill.stats.cache_path)
    """
    quick = os.environ | {"NUMBA_OPT": "0"}
    output = subprocess.check_output([sys.executable, "-c", script], env=quick, text=True)
    assert output.split() == [MODEL.name, "None"]
