"""The linear scorer and its folder format."""

from importlib.resources import files
from pathlib import Path

from streamsent.errors import StreamsentError
from streamsent.model import folder
from streamsent.model.linear import CLASSES, UNSCORED, Model, Scores

__all__ = ["CLASSES", "UNSCORED", "Model", "Scores", "load_model"]

BUNDLED = ("maxent", "naive-bayes")


def load_model(path: str | Path | None = None) -> Model:
    """Opens a model folder, or a bundled model by its name. The default is "maxent"."""
    if path is None or path in BUNDLED:
        home = Path(str(files("streamsent_models"))) / (path or BUNDLED[0])
    else:
        home = Path(path).expanduser()
    if not (home / folder.MANIFEST).is_file():
        raise StreamsentError(
            f"no model at {home}: give a folder that holds a {folder.MANIFEST}, "
            f"or one of {', '.join(BUNDLED)}"
        )
    try:
        about, features, weights = folder.read(home)
        classes, bias, languages = about["classes"], about["bias"], about["languages"]
        model = Model(features, classes, weights, bias, languages, about["algorithm"])
    except OSError as error:
        raise StreamsentError(
            f"cannot read the model's {error.filename}: {error.strerror}"
        ) from None
    except (ValueError, KeyError, TypeError) as error:
        cause = f"{folder.MANIFEST} lacks {error}" if isinstance(error, KeyError) else error
        raise StreamsentError(
            f"the model in {home} is damaged ({cause}): copy or train it again"
        ) from None
    model.name = f"{model.algorithm}-{about['sha256'][:6]}"  # Spares hashing it a second time.
    return model
