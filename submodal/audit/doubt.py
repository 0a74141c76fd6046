"""Guesses at which predictions are wrong. They order checks and foretell costs; no limit rests on them."""

from __future__ import annotations

import numpy as np
from scipy.special import expit, logit

from submodal._util.arrays import Floats, Ints
from submodal.audit.marks import RIGHT, WRONG, Marks
from submodal.audit.subject import Subject

# A model is often surer of one class than it should be. This many checks of the least sure nodes show
# that, if the classes are few, and cost nothing where those nodes must be checked anyway.
PILOT, PILOT_CLASSES = 60, 12
# Log-odds of an error: how far they rise from the surest node to the least sure, and how far, beforehand,
# we think that a class, all probabilities, one stretch of ranks and mere ranks may be off.
RANK_RISE, CLASS_SPREAD, PROBABILITY_SPREAD, LOCAL_SPREAD, UNKNOWN_SPREAD = 5.0, 0.5, 0.3, 0.7, 3.0
LEAST_DOUBT = 1e-3  # a score of 1 is not certainty
KNOTS, NEWTON_STEPS = 5, 12


def pilot_size(subject: Subject, allowed: int) -> int:
    """0 for calibrated probabilities, which allow for the class, or where few checks are at stake."""
    useful = not subject.calibrated and 1 < len(subject.classes) <= PILOT_CLASSES
    return PILOT if useful and len(subject.unlabeled) - allowed >= 10 * PILOT else 0


def class_shifts(subject: Subject, marks: Marks, pilot: int) -> Floats:
    """How much likelier each predicted class is to be wrong than its ranks say, by the pilot's answers."""
    spots = len(marks.order) - pilot + np.flatnonzero(marks.values[-pilot:] >= RIGHT)
    base, intercept = ranks(subject, marks.order)[spots], np.full((len(spots), 1), UNKNOWN_SPREAD)
    return _fit(subject, marks, spots, base, intercept)[1]


def ranks(subject: Subject, order: Ints) -> Floats:
    """Log-odds of an error that rise evenly with the rank of the score, about 0. Ties share a rank."""
    if subject.scores is None:
        return np.zeros(len(order))
    _, group, sizes = np.unique(-subject.scores[order], return_inverse=True, return_counts=True)
    return RANK_RISE * ((np.cumsum(sizes) - sizes / 2)[group] / len(order) - 0.5)


def chances(subject: Subject, marks: Marks) -> Floats | None:
    """The chance of an error at each spot: what the scores say, corrected by the answers so far.

    Scores between 0 and 1 are read as probabilities. With other scores and no answers, there is no guess.
    """
    spots = np.flatnonzero(marks.values >= RIGHT)
    scores = None if subject.scores is None else subject.scores[marks.order]
    if scores is not None and np.all((scores >= 0) & (scores <= 1)):
        base, spread = logit(np.clip(1 - scores, LEAST_DOUBT, 1 - LEAST_DOUBT)), PROBABILITY_SPREAD
    elif len(spots):
        base, spread = ranks(subject, marks.order), UNKNOWN_SPREAD
    else:
        return None
    if not len(spots):
        return expit(base)
    # A hat for each stretch of the ranks, since the least sure nodes say little about the surest.
    along = (ranks(subject, marks.order) / RANK_RISE + 0.5) * (KNOTS - 1)
    hats = np.maximum(0, 1 - abs(along[:, None] - np.arange(KNOTS)))
    trends = np.column_stack([np.full(len(base), spread), LOCAL_SPREAD * hats])
    weights, shifts = _fit(subject, marks, spots, base[spots], trends[spots])
    return expit(base + trends @ weights + shifts[subject.codes[marks.order]])


def _fit(subject: Subject, marks: Marks, spots: Ints, base: Floats, trends: Floats) -> tuple[Floats, Floats]:
    """What to add to the log-odds ``base`` to fit the answers: a weight for each trend, and class shifts."""
    classes, wrong = len(subject.classes), marks.values[spots] == WRONG
    member = subject.codes[marks.order[spots], None] == np.arange(classes if classes <= PILOT_CLASSES else 0)
    features = np.column_stack([trends, member * CLASS_SPREAD])
    weights = np.zeros(features.shape[1])  # so scaled, each has a standard normal prior
    for _ in range(NEWTON_STEPS):
        chance = expit(base + features @ weights)
        curvature = (features.T * (chance * (1 - chance))) @ features + np.eye(len(weights))
        step = np.linalg.solve(curvature, features.T @ (wrong - chance) - weights)
        weights += step / max(1.0, np.abs(features @ step).max(initial=0))  # a long step can overshoot
    weights, shifts = np.split(weights, [trends.shape[1]])
    return weights, np.pad(shifts * CLASS_SPREAD, (0, classes - len(shifts)))
