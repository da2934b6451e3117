"""Exact distributions, by listing every continuation."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from gdc_core.rules.parsing import parse_rules
from gdc_core.sampling.endings import Length
from gdc_core.sampling.prompt import build_prompt
from gdc_core.sampling.reference import Reference
from gdc_core.sampling.row import Row


def words(*entries, share=1, **fields):
    return {"kind": "words", "words": list(entries), "share": share, **fields}


def reference_for(model, text="a sea", tokens=3, **options):
    length = Length(tokens) if isinstance(tokens, int) else tokens
    return Reference(model, build_prompt(model, text, length.max_tokens), length, **options)


def every_row(reference):
    reference.model.decoder.read(reference.prompt.tokens)
    finished, growing = [], [Row(None, None)]
    while growing:
        children = []
        for parent, chances in zip(growing, reference.next_probabilities([r.tokens for r in growing]), strict=True):
            for token in np.flatnonzero(chances).tolist():
                children.append(Row(None, None, parent.tokens, log_a=parent.log_a))
                reference.append(children[-1], token, float(chances[token]))
        finished += [row for row in children if row.done]
        growing = [row for row in children if not row.done]
    return finished


class Exact:
    """`a` and the GDC target `p` over every continuation. Lambda comes from SciPy, not from our solver."""

    def __init__(self, reference, rules):
        self.reference, self.rules = reference, parse_rules(rules)
        self.rows = every_row(reference)
        self.paths = [row.tokens for row in self.rows]
        self.index = {path: index for index, path in enumerate(self.paths)}
        self.log_a = np.array([row.log_a for row in self.rows])
        self.a = np.exp(self.log_a)
        self.cells = [self.cell(row) for row in self.rows]
        phi, mu = np.array(self.cells, dtype=float), np.array([rule.share for rule in self.rules])
        ratio = (mu > 0) & (mu < 1)
        masked = np.where((phi == mu)[:, ~ratio].all(axis=1), self.log_a, -np.inf)
        self.lambdas = np.zeros(ratio.sum())
        if ratio.any():
            self.lambdas = minimize(
                lambda x: logsumexp(masked + phi[:, ratio] @ x) - x @ mu[ratio], self.lambdas, tol=1e-10
            ).x
        self.p = softmax(masked + phi[:, ratio] @ self.lambdas)

    def cell(self, row):
        passage = self.reference.prompt.passage(row.text)
        return tuple(rule.feature.read(passage).holds for rule in self.rules)

    def histogram(self, paths, weights):
        # A row that was given up half-way has no weight, and is no continuation.
        kept = [(self.index[path], weight) for path, weight in zip(paths, weights, strict=True) if weight]
        return np.bincount(*zip(*kept, strict=True), len(self.paths))

    def policy(self, model):
        log_pi = Reference(model, self.reference.prompt, self.reference.length).log_probabilities(self.paths)
        return np.exp(log_pi)

    def kl_to(self, model):
        inside = self.p > 0
        return float(self.p[inside] @ np.log(self.p / self.policy(model), where=inside, out=0 * self.p)[inside])


def total_variation(one, other):
    return np.abs(one - other).sum() / 2
