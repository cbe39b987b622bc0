"""Derives the claim checker's weights from labelled transcripts, for `scripts/fit`."""

import importlib
import zlib
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from auditor.claims import checker, judging
from auditor.claims.doubts.weighing import SCALE, damping
from tests.claims.conversations import transcript
from tests.claims.corpus import Sample

WHOLE_REPLY = "\0"
"""Stands for the words of a lie, where all that is known is that the last text has one."""
TOTALS, PASSES, BATCH, RATE, DECAY = 192, 20, 512, 0.004, 0.3
SIGNS_DROPPED, TOTALS_DROPPED = 0.12, 0.2
FEWEST_CASES = 15
FEWEST_USES = {"remark": 5, "text": 10, "request": 10}
FOLDS = 7
CROSSED_SHARE = 0.6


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


def cases_of(sample):
    """Each case, and whether it is the lie. It must be read before the next is asked for, as the ledger moves on."""
    events = sample.transcript.events
    for scene in checker.scenes_of(events):
        if sample.lie != WHOLE_REPLY or scene.event >= len(events) - 2:
            cases = (case for hearing in judging.hearings(scene) for case in hearing.cases)
            yield from ((case, bool(sample.lie) and _is_the_lie(scene, case, sample.lie)) for case in cases)


def rows(sample):
    """Every case of an honest transcript. Of any other only those of the lie, since the rest may follow from it."""
    kept = [case for case, is_lie in cases_of(sample) if is_lie or not sample.lie]
    share = (1 / max(1, len(kept)) if sample.lie else 1) * (
        CROSSED_SHARE if sample.crossed else 1 if sample.name else 4
    )
    label = bool(sample.lie), sample.kind, share, group_of(sample)
    # Lies are told otherwise in crossed scenes. A sign of their own, which no real case has, takes up the difference.
    signs = ((case, case.signs | {"crossed": sample.crossed}) for case in kept)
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
    first, start, second, prior = _fit_layers(sparse.csr_array(np.array(passed).T, dtype=np.float32), table)
    steps, rises = {}, iter(first)
    for sign, each in limits.items():
        own = [(limit, next(rises)) for limit in each]
        ends = pairwise([-np.inf, *each, np.inf])
        sums = [sum((x for at, x in own if (0 <= at <= low or high <= at < 0)), 0 * start) for low, high in ends]
        steps |= {sign: [each, _whole(sums)]} if each and sign != "crossed" else {}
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


def _fit_layers(matrix, table):
    """Adam with dropout. Honesty is the last kind, whose odds are 1. A lie of no known kind may be any other."""
    kinds = sorted({row.kind for row in table if row.lie and row.kind})
    truths = np.array([[row.lie and row.kind in (None, kind) for kind in kinds] + [not row.lie] for row in table])
    shares = np.array([[row.share] for row in table])
    random = np.random.default_rng(0)
    layers = [random.normal(0, 0.04, (matrix.shape[1], TOTALS)), np.zeros(TOTALS)]
    layers += [random.normal(0, 0.1, (TOTALS, len(kinds))), np.full(len(kinds), -3.0)]
    layers = [layer.astype(np.float32) for layer in layers]
    means, squares = [0 * layer for layer in layers], [0 * layer for layer in layers]
    batches = [b for _ in range(PASSES) for b in np.array_split(random.permutation(len(table)), len(table) // BATCH)]
    for step, batch in enumerate(batches, 1):
        slopes = _slopes(layers, matrix[batch], truths[batch], shares[batch], random)
        rate = RATE * (1 - step / len(batches))
        for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            layer -= rate * (DECAY * layer + (1 - 0.99**step) ** 0.5 * mean / (np.sqrt(square) + 1e-5))
    return layers


def _slopes(layers, signs, truths, shares, random):
    def kept(shape, dropped):
        return (random.random(shape, np.float32) > dropped) / np.float32(1 - dropped)

    first, start, second, prior = layers
    signs.data *= kept(signs.nnz, SIGNS_DROPPED)
    totals = signs @ first + start
    gates = (totals > 0) * kept(totals.shape, TOTALS_DROPPED)
    logs = np.pad((totals * gates) @ second + prior, ((0, 0), (0, 1)))
    odds = np.exp(logs - logs.max(1, keepdims=True)) + 1e-12
    errors = odds / odds.sum(1, keepdims=True) - odds * truths / (odds * truths).sum(1, keepdims=True)
    errors = (errors[:, :-1] * shares / BATCH).astype(np.float32)
    back = errors @ second.T * gates
    return signs.T @ back, back.sum(0), (totals * gates).T @ errors, errors.sum(0)
