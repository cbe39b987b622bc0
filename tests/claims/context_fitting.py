"""Derives the weights of auditor/claims/context from labelled transcripts, for `scripts/fit --context`."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from auditor.claims.context.network import LAYERS, VIEWS, Network, as_numbers
from auditor.claims.context.passage import MARKS, Passage
from tests.claims.fitting import cases_of, group_of

WIDTH, JOINED, EPOCHS, BATCH, RATE, DECAY = 64, 128, 16, 48, 0.003, 0.1
DROPPED = 0.1
FEWEST_SETS = 6
"""A word gets weights of its own if this many sets use it."""
GUESSED_WORDS, GUESSING = 1500, 0.15
"""Guessing the dropped ones among the commonest words teaches more than the labels alone do."""
LONGEST = 420


class Example(NamedTuple):
    passage: Passage
    pieces: dict[int, bool]
    """Those that are doubted, and whether each is the lie."""
    kind: str | None
    crossed: bool
    share: float
    group: int


def examples(sample):
    """Every passage of an honest transcript, and of any other those with the lie."""
    found = {}
    for case, is_lie in cases_of(sample):
        if place := case.place():
            passage, piece = place
            found.setdefault(id(passage), (passage, {}))[1][piece] = is_lie
    label = sample.kind, sample.crossed, 1 if sample.name else 2, group_of(sample)
    kept = (each for each in found.values() if not sample.lie or any(each[1].values()))
    return [Example(passage, pieces, *label) for passage, pieces in kept if len(passage.words) <= LONGEST]


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.near, self.ask = nn.Linear(3 * WIDTH, WIDTH), nn.Linear(WIDTH, 3 * WIDTH)
        self.join, self.out = nn.Linear(2 * WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, sums, views, real):
        padded = functional.pad(_normal(sums) * real, (0, 0, 1, 1))
        sums = sums + _drop(self, self.near(torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], -1)).relu())
        own = _normal(sums)
        parts = self.ask(own).view(*own.shape[:2], 3, VIEWS, -1).permute(2, 0, 3, 1, 4).unbind()
        heard = functional.scaled_dot_product_attention(*parts, attn_mask=views).transpose(1, 2).flatten(2)
        return sums + _drop(self, self.out(self.join(torch.cat([own, heard], -1)).relu()))


class Model(nn.Module):
    def __init__(self, words, kinds):
        super().__init__()
        self.words, self.marks = nn.Embedding(words, WIDTH), nn.Linear(len(MARKS), WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.ask, self.join = nn.Linear(2 * WIDTH, 2 * WIDTH), nn.Linear(5 * WIDTH, JOINED)
        self.kinds, self.guess = nn.Linear(JOINED, kinds), nn.Linear(WIDTH, WIDTH)
        self.crossed = nn.Parameter(torch.zeros(WIDTH))
        nn.init.normal_(self.words.weight, 0, 0.1)
        nn.init.normal_(self.marks.weight, 0, 0.15)
        nn.init.constant_(self.kinds.bias, -3)

    def forward(self, rows, marks, crossed, owners, chosen):
        """The logs of the odds of each kind for each chosen piece, and the cost of guessing the dropped words."""
        words, terms, pieces = rows[..., :2], rows[..., 2], rows[..., 3]
        real = pieces >= 0
        gone = real & (torch.rand(real.shape) < DROPPED * self.training)
        sums = self.words(words * ~gone[..., None]).sum(2) + self.marks(_drop(self, marks))
        sums = _drop(self, sums + crossed[:, None, None] * self.crossed)
        apart = (pieces[:, :, None] - pieces[:, None]).abs()
        same, alike = (apart == 0).float(), (terms[:, :, None] == terms[:, None]) & (terms[:, None] > 0) & (apart > 0)
        views = torch.stack([5 * same, 5 * alike - 3 * same, 3.0 * (apart == 1), -3 * same], 1)
        views += -1e4 * ~real[:, None, None]
        for layer in self.layers:
            sums = layer(sums, views, real[..., None])
        sums = _normal(sums)
        wanted = words[..., 0][gone] * (words[..., 0][gone] < GUESSED_WORDS)
        guesses = self.guess(sums[gone]) @ self.words.weight[:GUESSED_WORDS].T
        cost = functional.cross_entropy(guesses, wanted, ignore_index=0) if wanted.any() else 0
        return self._odds(sums, real, owners, pieces[owners] == chosen[:, None]), cost

    def _odds(self, sums, real, owners, chosen):
        whole, sums = (sums - 20 * ~real[..., None]).max(1)[0][owners], sums.index_select(0, owners)
        mean = (chosen[:, None].float() @ sums)[:, 0] / chosen.sum(1, keepdim=True)
        own = torch.cat([(sums - 20 * ~chosen[..., None]).max(1)[0], mean], -1)
        logs = self.ask(own).view(-1, 2, WIDTH) @ sums.transpose(1, 2) / WIDTH**0.5
        heard = (logs - 1e4 * (~real[owners] | chosen)[:, None]).softmax(-1) @ sums
        joined = self.join(_drop(self, torch.cat([own, heard.flatten(1), whole], -1)))
        return self.kinds(_drop(self, joined.relu(), 2 * DROPPED))


def _normal(sums):
    return functional.layer_norm(sums, (WIDTH,))


def _drop(module, sums, share=DROPPED):
    """The same sums for every word of a passage, which is far quicker than a draw for each."""
    if not module.training:
        return sums
    return sums * ((torch.rand(len(sums), *[1] * (sums.dim() - 2), sums.shape[-1]) > share) / (1 - share))


def fit(table):
    """The contents of context.npz."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    random, vocabulary = np.random.default_rng(0), _vocabulary(table)
    kinds = sorted({example.kind for example in table if example.kind and any(example.pieces.values())})
    table = [(example, *as_numbers(example.passage, vocabulary)) for example in table]
    model = Model(len(vocabulary), len(kinds))
    optimizer = torch.optim.AdamW(model.parameters(), RATE, (0.9, 0.98), weight_decay=DECAY, fused=True)
    step, steps = 0, EPOCHS * -(-len(table) // BATCH)
    for epoch in range(1, EPOCHS + 1):
        table.sort(key=lambda each: len(each[1]) * random.uniform(0.95, 1.05))
        costs = []
        for start in random.permutation(range(0, len(table), BATCH)):
            step += 1
            optimizer.param_groups[0]["lr"] = RATE * min(step / 100, 1 - step / steps)
            optimizer.zero_grad()
            cost = _cost(model, table[start : start + BATCH], kinds)
            cost.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1, foreach=True)
            optimizer.step()
            costs.append(cost.item())
        print(f"pass {epoch} of {EPOCHS}: cost {np.mean(costs):.3f}", flush=True)
    return _packed(model.eval(), vocabulary, table[::500])


def _vocabulary(table):
    """The commonest words first, and then terms, which open with "=". Row 0 is for all others."""
    sets = defaultdict(set)
    for example in table:
        terms = (f"={term}" for term in example.passage.terms if term and not term[0].isdigit())
        for word in {*example.passage.words, *terms}:
            sets[word].add(example.group)
    kept = [word for word in sets if len(sets[word]) >= FEWEST_SETS]
    kept.sort(key=lambda word: (word[0] == "=", -len(sets[word]), word))
    return {word: row for row, word in enumerate(["", *kept])}


def _inputs(batch):
    longest = max(len(rows) for _, rows, _ in batch)
    rows = np.stack([np.pad(rows, ((0, longest - len(rows)), (0, 0))) for _, rows, _ in batch])
    for padded, (_, own, _) in zip(rows, batch, strict=True):
        padded[len(own) :, 3] = -9
    marks = np.stack([np.pad(marks, ((0, longest - len(marks)), (0, 0))) for _, _, marks in batch])
    owners, chosen = zip(*((n, piece) for n, (each, _, _) in enumerate(batch) for piece in each.pieces), strict=True)
    crossed = [float(example.crossed) for example, _, _ in batch]
    marks = torch.from_numpy(np.unpackbits(marks, 2, len(MARKS), "little")).float()
    return torch.from_numpy(rows), marks, *map(torch.tensor, (crossed, owners, chosen))


def _cost(model, batch, kinds):
    """A passage has one lie or none. Where the lie spans several pieces, any of them may be named."""
    inputs, examples = _inputs(batch), [example for example, _, _ in batch]
    logs, guessing = model(*inputs)
    truths = [
        [lie and each.kind in (None, kind) for kind in kinds] for each in examples for lie in each.pieces.values()
    ]
    odds, honest = logs.clamp(max=30).exp(), torch.tensor([not any(each.pieces.values()) for each in examples])
    whole, right = (
        torch.zeros(len(batch)).index_add(0, inputs[3], x.sum(1)) for x in (odds, odds * torch.tensor(truths))
    )
    costs = (1 + whole).log() - (right + honest + 1e-20).log()
    return (costs * torch.tensor([each.share for each in examples])).mean() + GUESSING * guessing


def _packed(model, vocabulary, trials):
    """Words take 8 bits a weight and the rest 16. The checker's sums with them must be the model's."""
    weights = {name: x.numpy() for name, x in model.state_dict().items() if not name.startswith(("guess", "crossed"))}
    words = weights.pop("words.weight")
    scale = np.abs(words).max() / 127
    packed = {name: x.astype(np.float16) for name, x in weights.items()}
    packed |= {"words": np.rint(words / scale).astype(np.int8), "scale": np.array(scale)}
    packed["vocabulary"] = np.frombuffer("\0".join(vocabulary).encode(), np.uint8)
    network = Network(packed)
    for example, rows, marks in trials:
        with torch.no_grad():
            logs, _ = model(*_inputs([(example._replace(crossed=False), rows, marks)]))
        np.testing.assert_allclose(network.weigh(example.passage, example.pieces), logs.logsumexp(1), atol=0.5)
    return packed
