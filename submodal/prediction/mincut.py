"""The smoothest labelling that keeps the known labels."""

from fractions import Fraction

import numpy as np

from submodal.arrays import Ints
from submodal.gamma.labels import UNKNOWN
from submodal.prediction.result import precedence
from submodal.solvers.interface import Solver


def mincut(solver: Solver, codes: Ints, start: Ints | None) -> Ints:
    """Class codes of least Φ."""
    order, free = precedence(codes), codes == UNKNOWN
    classes = np.where(free, order[0], codes)
    if len(order) == 2:
        signs = np.zeros(len(codes), dtype=np.int8)
        classes[solver.minimize(Fraction(0), signs, codes == order[1], codes == order[0]).members] = order[1]
    elif len(order) > 2:
        for alpha in np.tile(order, 2):
            classes[solver.expand(classes, int(alpha), free)] = alpha
    return classes
