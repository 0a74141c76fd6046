"""The smoothest labelling that keeps the known labels."""

from fractions import Fraction

import numpy as np

from submodal._inputs.labels import UNKNOWN
from submodal._util.arrays import Ints, Mask
from submodal.solvers.flow.moves import Moves
from submodal.solvers.interface import Solver


def smallest_side(solver: Solver, inside: Mask, outside: Mask) -> Mask:
    """The smallest set of least Γ that holds ``inside`` and avoids ``outside``."""
    return solver.minimize(Fraction(0), np.zeros(solver.size, np.int8), inside, outside).members


def mincut(solver: Solver, codes: Ints, order: Ints) -> Ints:
    """Class codes of least Φ for two classes. For more, no move of nodes to one class lowers Φ.

    Every unknown node starts in class ``order[0]``, and leaves a class only where that lowers Φ.
    """
    free = codes == UNKNOWN
    classes = np.where(free, order[0], codes)
    if len(order) == 2:
        classes[smallest_side(solver, codes == order[1], codes == order[0])] = order[1]
        return classes
    cuts = {code: solver.value(classes == code) for code in order.tolist()}
    moves = Moves.on(solver.graph) or solver
    turn, settled = 0, 1  # how many classes in a row have no better move
    while settled < len(order):
        turn, settled = (turn + 1) % len(order), settled + 1
        alpha = int(order[turn])
        moved = moves.expand(classes, alpha, free)
        if not moved.any():
            continue
        after = np.where(moved, alpha, classes)
        changed = {code: solver.value(after == code) for code in [alpha, *np.unique(classes[moved]).tolist()]}
        # Only a strict descent counts, so that rounding cannot make the moves cycle.
        if sum(changed.values()) < sum(cuts[code] for code in changed):
            classes, cuts, settled = after, cuts | changed, 1
    return classes
