"""The teacher: RoBERTa-base fine-tuned on labelled tweets. The only module that needs torch."""

import html
import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from rich.progress import track
from torch.nn.functional import normalize
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

BASE_MODEL = "FacebookAI/roberta-base"
EMBEDDING_MODEL = "sentence-transformers/all-mpnet-base-v2"
MAX_TOKENS = 64
FROZEN_LAYERS = 4  # They hold little that is particular to the task.
BATCH_SIZE = 32
LEARNING_RATE = 4e-5
WARM_UP_SHARE = 0.06

_WORD_START = "Ġ"  # How RoBERTa spells the space before a word.
_LINK = re.compile(r"https?://\S+")
_MENTIONS = re.compile(r"(?:@\w+\s*)+")


def fine_tune(texts: Sequence[str], labels: Sequence[int], folder: Path) -> None:
    """Make one pass over the texts and save the teacher in `folder`."""
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE_MODEL)
    # A single pass cannot overfit, and drawing dropout masks is slow on a CPU.
    model = AutoModelForSequenceClassification.from_pretrained(
        BASE_MODEL, num_labels=3, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
    )
    model.roberta.embeddings.requires_grad_(False)
    model.roberta.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    learned = [parameter for parameter in model.parameters() if parameter.requires_grad]

    batches = _batches(tokenizer, texts)
    random.Random(0).shuffle(batches)
    optimizer = torch.optim.AdamW(learned, lr=LEARNING_RATE, fused=True)
    warm_up = WARM_UP_SHARE * len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warm_up, 1 - step / len(batches))
    )
    targets = torch.tensor(labels)
    model.train()
    for rows, inputs in track(batches, "Fine-tuning the teacher"):
        with torch.autocast("cpu", torch.bfloat16):
            loss = model(**inputs, labels=targets[rows]).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)


class Teacher:
    """A fine-tuned teacher, loaded for labelling."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModelForSequenceClassification.from_pretrained(
            folder, dtype=torch.bfloat16
        )

    @torch.inference_mode()
    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row a text, one column a class."""
        logits = np.empty((len(texts), 3), np.float32)
        for rows, inputs in _batches(self._tokenizer, texts):
            logits[rows] = self._model(**inputs).logits.float().numpy()
        return logits


def whole_words() -> list[str]:
    """The words that either pretrained model has one token for: a general English word list."""
    roberta = AutoTokenizer.from_pretrained(BASE_MODEL).get_vocab()
    tokens = {token[1:].lower() for token in roberta if token.startswith(_WORD_START)}
    tokens |= set(AutoTokenizer.from_pretrained(EMBEDDING_MODEL).get_vocab())
    return sorted(token for token in tokens if token.isascii() and token.isalpha() and token[3:])


def embed(words: Sequence[str]) -> NDArray[np.float16]:
    """Two vectors of unit length for each word, side by side: its meaning, and its usage."""
    halves = [normalize(half) for half in (_sentence_vectors(words), _input_vectors(words))]
    return np.asarray(torch.cat(halves, dim=1).numpy(), np.float16)


@torch.inference_mode()
def _sentence_vectors(words: Sequence[str]) -> torch.Tensor:
    model = AutoModel.from_pretrained(EMBEDDING_MODEL, dtype=torch.bfloat16)
    vectors = torch.empty(len(words), model.config.hidden_size)
    batches = _batches(AutoTokenizer.from_pretrained(EMBEDDING_MODEL), words)
    for rows, inputs in track(batches, "Embedding words"):
        states = model(**inputs).last_hidden_state.float()
        vectors[rows] = (states * inputs["attention_mask"][..., None]).sum(1)
    return vectors


@torch.inference_mode()
def _input_vectors(words: Sequence[str]) -> torch.Tensor:
    table = AutoModel.from_pretrained(BASE_MODEL).embeddings.word_embeddings.weight
    tokenizer = AutoTokenizer.from_pretrained(BASE_MODEL)
    tokens = tokenizer([f" {word}" for word in words], add_special_tokens=False)
    return torch.stack([table[ids].mean(0) for ids in tokens["input_ids"]])


def _batches(tokenizer: Any, texts: Sequence[str]) -> list[tuple[list[int], Any]]:
    """Row numbers and model inputs, grouped by length so that little time goes on padding."""
    tokens = tokenizer([_tidy(text) for text in texts], truncation=True, max_length=MAX_TOKENS)
    ids = tokens["input_ids"]
    order = sorted(range(len(ids)), key=lambda row: len(ids[row]))
    groups = [order[start : start + BATCH_SIZE] for start in range(0, len(order), BATCH_SIZE)]
    return [
        (rows, tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt"))
        for rows in groups
    ]


def _tidy(text: str) -> str:
    """Hide what the student cannot see either: where a link leads and who is mentioned."""
    text = _MENTIONS.sub("@user ", _LINK.sub("", html.unescape(text)))
    return " ".join(text.replace("`", "'").replace("’", "'").replace("\ufe0f", "").split())
