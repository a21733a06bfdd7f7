"""Fills Numba's cache while the image is built, so that a container compiles nothing."""

from streamsent.labelling import Labeller
from streamsent.model import load_model
from streamsent.service.warm_up import warm_up
from streamsent.settings import Settings

settings = Settings.model_validate({"topics": {"zentro": ["zentro"]}})
warm_up(Labeller(load_model(), settings), settings)
