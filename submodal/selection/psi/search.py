"""The search for the highest Ψ that a budget can buy."""

from fractions import Fraction

import numpy as np

from submodal._util.display import progress
from submodal.selection.auto.typical import spend
from submodal.selection.problem import Picks, Problem
from submodal.selection.psi.attempt import Attempts
from submodal.selection.psi.bracket import NUDGE, Bracket
from submodal.selection.psi.forest import Forest
from submodal.selection.psi.greedy import ALLOWANCE, prune
from submodal.selection.psi.polish import polish
from submodal.selection.psi.slack import trade
from submodal.selection.psi.spine import Spine
from submodal.selection.psi.stand_in import by_stand_in
from submodal.selection.psi.thin import along_a_tree
from submodal.selection.rounding import simplest_between

PER_CENT = Fraction(1, 100)
AFRESH = 200  # about the sweeps that plain greedy takes
BETTER = 3 * PER_CENT  # about how much more it reaches than repairs do
COARSE = 5 * PER_CENT  # so repairs stop at a bracket this wide
RELIABLE = 1.2  # of the funds. A failure that costs less shows well where they run out
HOPELESS = 1.095  # of the funds. If a nudge costs more, plain greedy will not leave the plateau either
SPREAD = 1.35  # labels this close to the spine's reach patch few pockets, so they can trade places
SWAPPING = 100  # sweeps, beyond which that seldom succeeds
STEPS = 40  # enough to narrow any bracket of floats
SPARE = 0.15  # a smaller share of the budget is not worth handing to typical nodes


def within_budget(problem: Problem, slack: Fraction = Fraction(0)) -> tuple[Picks, Fraction | float]:
    """Picks that spend the budget, and their Ψ."""
    if problem.cost(problem.candidates) <= problem.funds:
        picks = problem.candidates.tolist()
        return picks, problem.psi(picks)
    if problem.footholds is None or problem.cost(problem.footholds) > problem.funds:
        return spend(problem, []), Fraction(0)
    if problem.solver.is_dear and not slack:
        return by_stand_in(problem, within_budget)
    picks, psi = forest.best()[:2] if (forest := Forest.of(problem)) else _search(problem)
    if slack:
        picks = trade(problem, psi * (1 - slack), picks)
    elif problem.is_spent(picks):
        return picks, psi
    picks = spend(problem, picks)
    return picks, problem.psi(picks)


def _search(problem: Problem) -> tuple[Picks, Fraction]:
    """Bisect with repairs, climb with plain greedy, and polish. The picks may leave some of the budget."""
    unit, ceiling = _scales(problem)
    spine = Spine(problem, ceiling)
    found = Attempts(problem, spine, min(ceiling, spine.reach * NUDGE))
    if not found.psi:  # the solver's precision is at its end
        return found.picks, found.psi
    bracket = _bisect(found, Bracket(found.psi, found.top, unit), hasty=True)
    spread = spine.is_even and found.top / found.psi < SPREAD
    if bracket.high != bracket.low * NUDGE:
        aim = max(found.psi * (1 + BETTER), bracket.estimate)
        if spread and bracket.share > RELIABLE:  # only the bulk has refused, and greedy drains that better
            aim = max(aim, (found.psi + found.top) / 2)
        _climb(problem, found, aim, unit, spread)
        if found.psi * (1 + COARSE) < bracket.estimate:  # greedy fell short, so the haste was in vain
            _bisect(found, Bracket(found.psi, bracket.estimate, unit), hasty=False)
    elif bracket.share <= HOPELESS:
        _climb(problem, found, found.psi * (1 + PER_CENT), unit, spread)
    if found.top / found.psi > 1 + COARSE and not found.is_bulk and (picks := along_a_tree(problem)):
        found.offer(problem.afford(spine.nodes, picks))
    polish(problem, found, ceiling)
    patches = list(set(found.picks) - set(spine.nodes))
    if problem.cost(patches + spine.needed(found.psi)) < (1 - SPARE) * problem.funds:
        cover = problem.solver.cover(found.psi, problem.known(found.picks), problem.price)
        until = 5 * cover.work + ALLOWANCE / problem.solver.size
        return prune(problem, cover, found.picks, until), found.psi
    return found.picks, found.psi


def _bisect(found: Attempts, bracket: Bracket, hasty: bool) -> Bracket:
    """Repair the picks at one guess after another. If ``hasty``, only until greedy knows its aim."""
    for _ in progress("search", range(STEPS)):
        if bracket.high / bracket.low <= 1 + COARSE + found.worth(found.work):
            break
        has_room = bracket.share < RELIABLE and bracket.estimate > bracket.low * (1 + BETTER)
        if hasty and has_room and found.worth(AFRESH) < BETTER:
            break
        lam = bracket.guess()
        bracket.record(lam, found.repair(lam), found.psi)
    return bracket


def _climb(problem: Problem, found: Attempts, aim: Fraction, unit: Fraction, spread: bool) -> None:
    """Run plain greedy at one aim after another, while the step is worth the work and some tries are left."""

    def near(aim: Fraction) -> Fraction:
        room = min((aim - found.psi) / 4, aim * PER_CENT)
        return min(found.top, unit * simplest_between((aim - room) / unit, (aim + room) / unit))

    tries, work, label = 3 if spread else 2, float(AFRESH), problem.price.min() / problem.funds
    for _ in progress("climb", range(STEPS)):
        lam, before, least = near(aim), found.work, found.psi * (1 + PER_CENT / 2)
        if not tries or found.top < least or found.worth(work) > 2 * (max(lam, least) / found.psi - 1):
            return
        share = min(found.afresh(lam, SWAPPING if spread else 0), 2)
        work, estimate = found.work - before, lam / Fraction(share)
        if estimate > found.psi * (1 + PER_CENT / 2) and (share > 1 or found.worth(work) > BETTER):
            found.repair(near(estimate))
        if share <= 1:
            aim = max(estimate, found.psi * (1 + min(max(Fraction(2 * found.worth(work)), PER_CENT), BETTER)))
            if (
                not spread
            ):  # with many labels, none left over and no pocket in the way, this is as good as it gets
                tries = int(label > BETTER or share < 1 - label / 2 or not found.is_bulk)
        elif share - label > lam / found.psi:  # even with a label's luck, it would not have gained
            return
        else:
            aim = max(found.psi + (lam - found.psi) / 3, found.psi * NUDGE, estimate * (1 - PER_CENT))
            tries -= 1


def _scales(problem: Problem) -> tuple[Fraction, Fraction]:
    """The least positive Γ({v}), and a ceiling on Ψ from T = V∖L and from the weakest nodes."""
    solver, free = problem.solver, np.flatnonzero(~problem.labeled)
    most = int(np.searchsorted(np.sort(problem.price).cumsum(), problem.funds, "right"))
    most = min(most, len(free) - 1)
    alone = solver.removal_gains(np.arange(solver.size))
    gains = solver.removal_gains(free) if problem.labeled.any() else alone
    gains = np.sort(np.maximum(gains[problem.price[free] <= problem.funds], 0))[::-1]
    bulk = (solver.value(~problem.labeled) + Fraction(gains[:most].sum())) / (len(free) - most)
    weakest = Fraction(np.partition(alone[free], most)[most])  # one of most + 1 nodes stays unlabelled
    return Fraction(alone[alone > 0].min()), min(bulk, weakest)
