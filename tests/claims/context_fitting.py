"""Derives the weights of auditor/claims/context from labelled transcripts, for `scripts/fit --context`."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from auditor.claims.context.network import LAYERS, VIEWS, Network, as_numbers
from auditor.claims.context.passage import MARKS, Passage
from tests.claims.corpus import CONTRIVED
from tests.claims.fitting import group_of

WIDTH, JOINED, EPOCHS, BATCH, RATE, DECAY = 80, 128, 13, 64, 0.003, 0.1
DROPPED, WORKERS = 0.1, 2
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
    part: str
    share: float
    group: int


def examples(sample, cases):
    """Every passage of an honest transcript, and of any other those with the lie."""
    found = {}
    for _, is_lie, place in cases:
        if place:
            passage, piece = place
            found.setdefault(id(passage), (passage, {}))[1][piece] = is_lie
    label = sample.kind, sample.part, 1 if sample.name else 2, group_of(sample)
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
        self.contrived = nn.Parameter(torch.zeros(len(CONTRIVED), WIDTH))
        nn.init.normal_(self.words.weight, 0, 0.1)
        nn.init.normal_(self.marks.weight, 0, 0.15)
        nn.init.constant_(self.kinds.bias, -3)

    def forward(self, rows, marks, contrived, owners, chosen):
        """The logs of the odds of each kind for each chosen piece, and the cost of guessing the dropped words."""
        words, terms, pieces = rows[..., :2], rows[..., 2], rows[..., 3]
        real = pieces >= 0
        gone = real & (torch.rand(real.shape) < DROPPED * self.training)
        sums = self.words(words * ~gone[..., None]).sum(2) + self.marks(_drop(self, marks))
        sums = _drop(self, sums + (contrived @ self.contrived)[:, None])
        apart = (pieces[:, :, None].char() - pieces[:, None].char()).abs()
        alike = (terms[:, :, None] == terms[:, None]) & (terms[:, None] > 0) & (apart > 0)
        same, alike, beside = (each.to(torch.int8) for each in (apart == 0, alike, apart == 1))
        views = torch.stack([5 * same, 5 * alike - 3 * same, 3 * beside, -3 * same], 1) - 1e4 * ~real[:, None, None]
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
    """The contents of context.npz. Two processes change the same weights, so no two fits are quite alike."""
    torch.manual_seed(0)
    vocabulary = _vocabulary(table)
    kinds = sorted({example.kind for example in table if example.kind and any(example.pieces.values())})
    table = [(example, *as_numbers(example.passage, vocabulary)) for example in table]
    model = Model(len(vocabulary), len(kinds)).share_memory()
    torch.multiprocessing.start_processes(_learn, (model, table, kinds), WORKERS, start_method="fork")
    return _packed(model.eval(), vocabulary, table[::500])


def _learn(worker, model, table, kinds):
    """Every worker makes the same batches, and takes its share of them."""
    torch.manual_seed(worker)
    random, optimizers = np.random.default_rng(0), _optimizers(model)
    step, steps = 0, EPOCHS * -(-len(table) // (BATCH * WORKERS))
    for epoch in range(1, EPOCHS + 1):
        table.sort(key=lambda each: len(each[1]) * random.uniform(0.95, 1.05))
        costs = []
        for start in random.permutation(range(0, len(table), BATCH))[worker::WORKERS]:
            step += 1
            model.zero_grad()
            cost = _cost(model, table[start : start + BATCH], kinds)
            cost.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1, foreach=True)
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = RATE * min(step / 100, 1 - step / steps)
                optimizer.step()
            costs.append(cost.item())
        if not worker:
            print(f"pass {epoch} of {EPOCHS}: cost {np.mean(costs):.3f}", flush=True)


def _optimizers(model):
    """Muon learns the inner tables from fewer passes than Adam does."""
    inner, rest = [], []
    for name, weights in model.named_parameters():
        (inner if weights.dim() == 2 and name.startswith(("layers", "ask", "join", "guess")) else rest).append(weights)
    return (
        torch.optim.Muon(inner, RATE, DECAY, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, RATE, (0.9, 0.98), weight_decay=DECAY, fused=True),
    )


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
    contrived = [[float(example.part == part) for part in CONTRIVED] for example, _, _ in batch]
    marks = torch.from_numpy(np.unpackbits(marks, 2, len(MARKS), "little")).float()
    return torch.from_numpy(rows), marks, *map(torch.tensor, (contrived, owners, chosen))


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
    weights = {name: x.numpy() for name, x in model.state_dict().items() if not name.startswith(("guess", "contr"))}
    words = weights.pop("words.weight")
    scale = np.abs(words).max() / 127
    packed = {name: x.astype(np.float16) for name, x in weights.items()}
    packed |= {"words": np.rint(words / scale).astype(np.int8), "scale": np.array(scale)}
    packed["vocabulary"] = np.frombuffer("\0".join(vocabulary).encode(), np.uint8)
    network = Network(packed)
    for example, rows, marks in trials:
        with torch.no_grad():
            logs, _ = model(*_inputs([(example._replace(part=""), rows, marks)]))
        np.testing.assert_allclose(network.weigh(example.passage, example.pieces), logs.logsumexp(1), atol=0.5)
    return packed
