"""A small convolutional network on the scanner's tokens, stopped before it overfits."""

import copy
from collections import Counter

import numpy as np

from benchmarks.study.data import Examples
from benchmarks.study.methods import Answer, from_scores
from streamsent.errors import needs_extra
from streamsent.text.batches import spell_out
from streamsent.training.evaluation_methods import Exam

with needs_extra("recipe"):
    import torch
    from torch import nn

WORDS, LENGTH, WIDTH, FILTERS = 20_000, 36, 48, 96
BATCH, MOST_EPOCHS, PATIENCE = 256, 10, 2
PADDING, UNKNOWN = 0, 1


class Network(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(WORDS, WIDTH, PADDING)
        nn.init.normal_(self.embed.weight[UNKNOWN:], std=0.05)
        self.convolve = nn.Conv1d(WIDTH, FILTERS, kernel_size=3, padding=1)
        self.decide = nn.Sequential(nn.ReLU(), nn.Dropout(0.5), nn.Linear(FILTERS, classes))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.decide(self.convolve(self.embed(tokens).mT).max(dim=2).values)

    @torch.no_grad()
    def logits(self, tokens: torch.Tensor) -> torch.Tensor:
        return torch.cat([self.eval()(batch) for batch in tokens.split(BATCH)])


def fit_and_answer(examples: Examples, exam: Exam) -> Answer:
    """Keeps the epoch with the least loss on a twentieth of the training texts."""
    torch.manual_seed(0)
    seen, unseen = examples.split(0.05)
    counts = Counter(token for line in spell_out(seen.texts) for token in line.split())
    known = [token for token, count in counts.most_common(WORDS - 2) if count > 1]
    numbers = {token: number for number, token in enumerate(known, 2)}
    classes = np.unique(examples.labels)

    def encode(texts: list[str]) -> torch.Tensor:
        rows = (
            [numbers.get(token, UNKNOWN) for token in line.split()] for line in spell_out(texts)
        )
        return torch.tensor([(row + [PADDING] * LENGTH)[:LENGTH] for row in rows])

    tokens, targets = encode(seen.texts), torch.tensor(classes.searchsorted(seen.labels))
    checks, answers = encode(unseen.texts), torch.tensor(classes.searchsorted(unseen.labels))
    network = Network(len(classes))
    optimiser = torch.optim.Adam(network.parameters(), lr=2e-3, fused=True)
    losses: list[float] = []
    best = network
    for _ in range(MOST_EPOCHS):
        network.train()
        for batch in torch.randperm(len(tokens)).split(BATCH):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(tokens[batch]), targets[batch]).backward()
            optimiser.step()
        losses.append(nn.functional.cross_entropy(network.logits(checks), answers).item())
        if losses[-1] == min(losses):
            best = copy.deepcopy(network)
        elif min(losses) not in losses[-PATIENCE:]:
            break
    scores = best.logits(encode(exam.texts)).softmax(dim=1).numpy()
    note = f"validation loss by epoch {', '.join(f'{loss:.3f}' for loss in losses)}"
    return Answer(from_scores(classes, scores), len(seen), len(known), note)
