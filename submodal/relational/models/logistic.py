"""The logistic local model, fitted by Newton's method with conjugate gradients.

An ensemble refits this model hundreds of times on a few hundred rows, each time from a nearby start.
The parameters are a matrix. Its rows are the intercept, the attributes and the neighbour terms. It has
one column for two classes, where class 0 scores 0, and otherwise a column for each class.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from submodal._util.arrays import Floats, Ints
from submodal._util.jit import kernel
from submodal.relational.models.conditional import Conditional, Examples, Linear

INTERCEPT_PRECISION = 0.1  # every other parameter has precision 1
TOLERANCE = 1e-3  # on the Newton decrement before the last step, which leaves far less
WORK_PER_CALL = 5e8  # so that Ctrl-C is heard
SECOND_CLASS, SIGNS = np.array([0.0, 1.0]), np.array([[-1.0], [1.0]])


# The attributes' indptr, indices, data and center; the nodes' rows and codes; and the neighbour terms as
# term × draw × node. numba is much quicker to accept a plain tuple than a named one.
Design = tuple[Ints, Ints, Floats, Floats, Ints, Ints, Floats]


@dataclass(frozen=True, eq=False)
class Logistic(Linear):
    parameters: Floats


def fit_logistic(examples: Examples, start: Conditional | None, homophily: float) -> Logistic:
    """The most probable parameters. ``homophily`` is the prior mean of the weight of like neighbours."""
    values, center, classes = examples.attributes.values, examples.attributes.center, len(examples.counts)
    width = 1 if classes == 2 else classes
    terms = np.empty((width, *examples.counts.shape[1:]))
    _centered_shares(np.ascontiguousarray(examples.counts), terms)
    design = values.indptr, values.indices, values.data, center, examples.rows, examples.codes, terms
    mean = np.zeros((1 + len(center) + width, width))
    mean[-width:].flat[:: width + 1] = homophily
    parameters = (start.parameters if isinstance(start, Logistic) else mean).copy()
    work = 4 * width * (terms.size + len(examples.rows) * len(values.data) / values.shape[0]) + mean.size
    iterations = int(min(200, max(5, WORK_PER_CALL / work)))
    while not _descend(
        design, mean, iterations, max(1, int(WORK_PER_CALL / (work * iterations))), parameters
    ):
        pass
    full = parameters * SECOND_CLASS if width == 1 else parameters
    weights, coupling = full[1:-width], full[-width:]
    coupling = coupling * SIGNS if width == 1 else coupling - coupling.mean(axis=0)
    return Logistic(full[0] - center @ weights, weights, coupling, True, parameters)


@kernel
def _centered_shares(counts: Floats, terms: Floats) -> None:
    """Each class's share of the neighbours, less an equal share. For two classes, the second's lead."""
    classes, draws, size = counts.shape
    for draw in range(draws):
        for node in range(size):
            total = 0.0
            for c in range(classes):
                total += counts[c, draw, node]
            if classes == 2:
                terms[0, draw, node] = (counts[1, draw, node] - counts[0, draw, node]) / max(total, 1.0)
            else:
                for c in range(classes):
                    terms[c, draw, node] = (counts[c, draw, node] - total / classes) / max(total, 1.0)


@kernel
def _descend(design: Design, mean: Floats, iterations: int, steps: int, parameters: Floats) -> bool:
    """Take up to this many damped Newton steps, and say whether they reached the minimum."""
    proba, gradient, step = np.empty(design[-1].shape), np.empty(mean.shape), np.empty(mean.shape)
    loss = _evaluate(design, mean, parameters, proba, gradient)
    for _ in range(steps):
        decrement = _newton_step(design, proba, gradient, iterations, step)
        _add(parameters, 1.0, step)
        if not decrement > TOLERANCE:
            return True
        length, before = 1.0, loss
        loss = _evaluate(design, mean, parameters, proba, gradient)
        while not loss <= before - 1e-4 * length * decrement:
            length /= 2
            if length < 1e-12:  # the floats are used up
                return True
            _add(parameters, -length, step)
            loss = _evaluate(design, mean, parameters, proba, gradient)
    return False


@kernel
def _evaluate(design: Design, mean: Floats, parameters: Floats, proba: Floats, gradient: Floats) -> float:
    """The negative log posterior. Also writes its gradient and the probabilities."""
    width, draws, size = proba.shape
    codes = design[-2]
    _forward(design, parameters, proba)
    residual = np.empty(proba.shape)
    loss, product = 0.0, 1.0
    for draw in range(draws):
        for node in range(size):
            code = codes[node]
            if width == 1:
                score = proba[0, draw, node]
                odds = math.exp(-abs(score))
                loss += max(score, 0.0) - code * score
                product *= 1 + odds  # one logarithm serves many rows
                if product > 1e300:
                    loss, product = loss + math.log(product), 1.0
                proba[0, draw, node] = (1.0 if score > 0 else odds) / (1 + odds)
                residual[0, draw, node] = proba[0, draw, node] - code
                continue
            top, total = -math.inf, 0.0
            for c in range(width):
                top = max(top, proba[c, draw, node])
            loss += top - proba[code, draw, node]
            for c in range(width):
                proba[c, draw, node] = math.exp(proba[c, draw, node] - top)
                total += proba[c, draw, node]
            loss += math.log(total)
            for c in range(width):
                proba[c, draw, node] /= total
                residual[c, draw, node] = proba[c, draw, node] - (c == code)
    _backward(design, residual, gradient)
    away = np.zeros(mean.shape)
    _add(away, 1.0, parameters)
    _add(away, -1.0, mean)
    return (loss + math.log(product)) / draws + _add_prior(away, gradient) / 2


@kernel
def _newton_step(design: Design, proba: Floats, gradient: Floats, iterations: int, step: Floats) -> float:
    """Solve Hessian·step = −gradient roughly, and return −gradient·step."""
    width, draws, size = proba.shape
    change, expected = np.empty(proba.shape), np.empty(size)
    residual, direction, curved = np.zeros(step.shape), np.zeros(step.shape), np.zeros(step.shape)
    step[:] = 0.0
    _add(residual, -1.0, gradient)
    _add(direction, 1.0, residual)
    norm = _dot(residual, residual)
    enough = max(1e-3 * norm, 1e-14)
    for _ in range(iterations):
        if norm <= enough:
            break
        _forward(design, direction, change)
        for draw in range(draws):
            expected[:] = 0.0
            for c in range(width):
                for node in range(size):
                    expected[node] += proba[c, draw, node] * change[c, draw, node]
            for c in range(width):
                for node in range(size):
                    change[c, draw, node] = proba[c, draw, node] * (change[c, draw, node] - expected[node])
        _backward(design, change, curved)
        _add_prior(direction, curved)
        length = norm / _dot(direction, curved)
        _add(step, length, direction)
        _add(residual, -length, curved)
        before, norm = norm, _dot(residual, residual)
        _add(direction, norm / before - 1, direction)
        _add(direction, 1.0, residual)
    return -_dot(gradient, step)


@kernel
def _forward(design: Design, parameters: Floats, scores: Floats) -> None:
    """scores = the design matrix times the parameters."""
    indptr, indices, data, center, rows, _, terms = design
    width, draws, size = scores.shape
    own = np.empty(size)
    for c in range(width):
        intercept = parameters[0, c]
        for column in range(len(center)):
            intercept -= center[column] * parameters[1 + column, c]
        for node in range(size):
            total = intercept
            for entry in range(indptr[rows[node]], indptr[rows[node] + 1]):
                total += data[entry] * parameters[1 + indices[entry], c]
            own[node] = total
        for draw in range(draws):
            for node in range(size):
                scores[c, draw, node] = own[node]
            for term in range(width):
                weight = parameters[1 + len(center) + term, c]
                for node in range(size):
                    scores[c, draw, node] += weight * terms[term, draw, node]


@kernel
def _backward(design: Design, residual: Floats, product: Floats) -> None:
    """product = the transposed design matrix times the residuals, averaged over the draws."""
    indptr, indices, data, center, rows, _, terms = design
    width, draws, size = residual.shape
    own = np.empty(size)
    product[:] = 0.0
    for c in range(width):
        for term in range(-1, width):  # −1 stands for the intercept and the attributes
            own[:] = 0.0
            for draw in range(draws):
                for node in range(size):
                    own[node] += residual[c, draw, node] * (1.0 if term < 0 else terms[term, draw, node])
            total = 0.0
            for node in range(size):
                total += own[node]
            product[0 if term < 0 else 1 + len(center) + term, c] = total / draws
            for node in range(size if term < 0 else 0):
                for entry in range(indptr[rows[node]], indptr[rows[node] + 1]):
                    product[1 + indices[entry], c] += data[entry] * (own[node] / draws)
        for column in range(len(center)):
            product[1 + column, c] -= center[column] * product[0, c]


@kernel
def _add_prior(vector: Floats, product: Floats) -> float:
    """Add precision·vector to ``product``, and return vector·precision·vector.

    The mean weight of like neighbours has precision 1 too, so that all classes learn it together.
    """
    width = vector.shape[1]
    first = len(vector) - width
    pulled = vector.copy()
    diagonal = 0.0
    for c in range(width):
        diagonal += vector[first + c, c] / width
    for c in range(width):
        pulled[0, c] *= INTERCEPT_PRECISION
        pulled[first + c, c] -= (1 - 1 / width) * diagonal
    _add(product, 1.0, pulled)
    return _dot(vector, pulled)


@kernel
def _add(target: Floats, factor: float, source: Floats) -> None:
    flat, other = target.ravel(), source.ravel()
    for place in range(len(flat)):
        flat[place] += factor * other[place]


@kernel
def _dot(left: Floats, right: Floats) -> float:
    flat, other, total = left.ravel(), right.ravel(), 0.0
    for place in range(len(flat)):
        total += flat[place] * other[place]
    return total
