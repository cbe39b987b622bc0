"""Derives the claim checker's weights from labelled transcripts, for `scripts/fit`."""

import importlib
import zlib
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.nn import functional

from auditor.claims import checker, judging
from auditor.claims.doubts.weighing import SCALE, damping
from tests.claims.conversations import transcript
from tests.claims.corpus import CONTRIVED, Sample

WHOLE_REPLY = "\0"
"""Stands for the words of a lie, where all that is known is that the last text has one."""
TOTALS, PASSES, BATCH, RATE, DECAY = 192, 20, 512, 0.004, 0.15
SIGNS_DROPPED, TOTALS_DROPPED = 0.12, 0.2
FITS = 2
"""The mean of several fits is steadier than one. Side by side, they are one wider fit."""
FEWEST_CASES = 15
FEWEST_USES = {"remark": 5, "text": 10, "request": 10}
FOLDS = 7
SHARES = {"": 10, "pairs": 1.2, "plain": 1, "quiet": 0.6, "crossed": 0.6}
"""What a transcript counts for. The tests' situations are in no part."""


class Row(NamedTuple):
    signs: dict[str, float]
    words: dict[str, tuple[str, ...]]
    lie: bool
    kind: str | None
    share: float
    group: int


def situations():
    for path in sorted(Path(__file__).parent.glob("test_*.py")):
        for each in getattr(importlib.import_module(f"tests.claims.{path.stem}"), "SITUATIONS", ()):
            yield from (Sample("", transcript(*each.before, part), WHOLE_REPLY) for part in each.lies)
            yield from (Sample("", transcript(*each.before, part), None) for part in each.honest)


def group_of(sample):
    """Twins, and all else of one set, stay together."""
    return zlib.crc32((sample.name.partition("/")[0] or repr(sample.transcript.events[0])).encode())


def is_held_out(sample):
    """One set in eight is left for `scripts/fit --measure`."""
    return bool(sample.name) and group_of(sample) % 8 == 0


def cases_of(sample, placed):
    """Each case, whether it is the lie, and if `placed` its place in a passage."""
    events = sample.transcript.events
    for scene in checker.scenes_of(events):
        if sample.lie != WHOLE_REPLY or scene.event >= len(events) - 2:
            cases = [case for hearing in judging.hearings(scene) for case in hearing.cases]
            lies = [bool(sample.lie) and _is_the_lie(scene, case, sample.lie) for case in cases]
            wanted = placed and (any(lies) or not sample.lie)
            yield from ((case, lie, wanted and case.place()) for case, lie in zip(cases, lies, strict=True))


def rows(sample, cases):
    """Every case of an honest transcript. Of any other only those of the lie, since the rest may follow from it."""
    kept = [case for case, is_lie, _ in cases if is_lie or not sample.lie]
    share = (1 / max(1, len(kept)) if sample.lie else 1) * SHARES[sample.part]
    label = bool(sample.lie), sample.kind, share, group_of(sample)
    # A sign of their own, which no real case has, takes up what is peculiar to contrived scenes.
    signs = ((case, case.signs | {sample.part: sample.part in CONTRIVED}) for case in kept)
    return [
        Row({k: float(x) for k, x in own.items() if x}, {k: tuple(x) for k, x in case.words.items()}, *label)
        for case, own in signs
    ]


def _is_the_lie(scene, case, lie):
    if (at := scene.text.find(lie)) < 0:
        return lie == WHOLE_REPLY
    start = scene.text.find(case.part.text) + case.part.text.find(case.text)
    shared = min(start + len(case.text), at + len(lie)) - max(start, at)
    return shared >= min(3, len(lie)) and 3 * shared >= min(len(case.text), len(lie))


def fit(table):
    """The contents of leanings.json and of weights.json."""
    vectorizer = DictVectorizer(dtype=np.float32, sparse=False)
    amounts = vectorizer.fit_transform(row.signs for row in table)
    columns = dict(zip(vectorizer.feature_names_, amounts.T, strict=True))
    limits = {sign: _limits(column) for sign, column in columns.items()}
    leanings = {}
    for place in FEWEST_USES:
        sign = f"leaning_{place}"
        leanings[place], columns[sign] = _fit_words(table, place)
        limits[sign] = _limits(columns[sign], shares=np.linspace(0.1, 0.95, 9))
    passed = [columns[sign] > x if x >= 0 else columns[sign] <= x for sign, each in limits.items() for x in each]
    matrix = np.array(passed).T.copy()
    firsts, starts, seconds, priors = zip(*(_fit_layers(matrix, table, seed) for seed in range(FITS)), strict=True)
    first, start, second, prior = np.hstack(firsts), np.hstack(starts), np.vstack(seconds) / FITS, np.mean(priors, 0)
    steps, rises = {}, iter(first)
    for sign, each in limits.items():
        own = [(limit, next(rises)) for limit in each]
        ends = pairwise([-np.inf, *each, np.inf])
        sums = [sum((x for at, x in own if (0 <= at <= low or high <= at < 0)), 0 * start) for low, high in ends]
        steps |= {sign: [each, _whole(sums)]} if each and sign not in CONTRIVED else {}
    return leanings, {"steps": steps, "start": _whole(start), "kinds": _whole(second), "prior": _whole(prior)}


def _whole(weights):
    return np.rint(np.asarray(weights) * SCALE).astype(int).tolist()


def _limits(column, shares=(0.2, 0.4, 0.6, 0.8, 0.93)):
    """Where a sign's amounts are parted: on either side of 0, and between the commoner ones."""
    limits = []
    for side in (1, -1):
        amounts = side * column[side * column > 0]
        if len(amounts) >= FEWEST_CASES:
            cuts = {1e-6, *(float(f"{x * 1.001:.4g}") for x in np.quantile(amounts, shares, method="lower"))}
            limits += [side * cut for cut in cuts if (amounts > cut).sum() >= FEWEST_CASES]
    return sorted(limits)


def _fit_words(table, place):
    """Each word's weight, and each case's leaning by weights that were fitted without it, as a new case's will be."""
    uses = Counter(word for row in table for word in row.words[place])
    known = [[word for word in row.words[place] if uses[word] >= FEWEST_USES[place]] for row in table]
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(dict.fromkeys(words, damping(len(words))) for words in known)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    lies, shares, folds = np.array([(row.lie, row.share, row.group % FOLDS) for row in table]).T

    def weights(chosen):
        model = LogisticRegression(solver="liblinear", dual=True, tol=0.1, max_iter=500, random_state=0)
        return model.fit(matrix[chosen], lies[chosen], sample_weight=shares[chosen]).coef_[0]

    leanings = np.zeros(len(table))
    for fold in range(FOLDS):
        leanings[folds == fold] = matrix[folds == fold] @ weights(folds != fold)
    return dict(zip(vectorizer.feature_names_, _whole(weights(folds >= 0)), strict=True)), leanings


def _fit_layers(passed, table, seed):
    """Honesty is the last kind, whose odds are 1. A lie of no known kind may be any other."""
    torch.manual_seed(seed)
    kinds = sorted({row.kind for row in table if row.lie and row.kind})
    truths = torch.tensor([[row.lie and row.kind in (None, kind) for kind in kinds] + [not row.lie] for row in table])
    shares, signs = torch.tensor([float(row.share) for row in table]), torch.from_numpy(passed)
    first, second = nn.Linear(signs.shape[1], TOTALS), nn.Linear(TOTALS, len(kinds))
    nn.init.normal_(first.weight, 0, 0.04)
    nn.init.normal_(second.weight, 0, 0.1)
    nn.init.constant_(second.bias, -3)
    model = nn.Sequential(first, nn.ReLU(), nn.Dropout(TOTALS_DROPPED), second, nn.ZeroPad1d((0, 1)))
    optimizer = torch.optim.AdamW(model.parameters(), RATE, (0.9, 0.99), 1e-6, DECAY, fused=True)
    batches = [batch for _ in range(PASSES) for batch in torch.randperm(len(table)).tensor_split(len(table) // BATCH)]
    for step, batch in enumerate(batches):
        # A few draws shared among the rows are far quicker than one for each.
        kept = functional.dropout(torch.ones(16, signs.shape[1]), SIGNS_DROPPED)[torch.arange(len(batch)) % 16]
        logs = model(signs[batch] * kept)
        costs = logs.logsumexp(1) - logs.masked_fill(~truths[batch], -1e4).logsumexp(1)
        optimizer.param_groups[0]["lr"] = RATE * (1 - step / len(batches))
        optimizer.zero_grad()
        (costs * shares[batch]).mean().backward()
        optimizer.step()
    return [weights.detach().numpy().T for weights in model.parameters()]
