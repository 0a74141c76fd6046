"""How each kind of column becomes coordinates. A column of evenly spread numbers gets variance 1."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from submodal._util.arrays import Floats, Ints
from submodal.features import cells
from submodal.features.matrix import sample
from submodal.features.projection import Projection
from submodal.features.text import TERMS_IN_A_WORD, count_terms

KNOTS = 101  # percentiles
GAP = 2.0  # the distance between a gap and the average number
MOST_LEVELS = 256
RECODED = 2 / 3  # so many new values for each old one, and no old one, mean another coding
CYCLES = (1.0, 7.0, 365.2425)  # in days
MOST_WEIGHT = 16  # a text or vector counts as a column for each word or entry, up to so many
FITTED_TEXTS = 50_000


@dataclass(frozen=True, eq=False)
class Coder:
    """``fit`` gives None for a column that tells no rows apart. ``code`` gives a row for each cell."""

    @classmethod
    def fit(cls, column: pd.Series) -> Self | None:
        raise NotImplementedError

    def code(self, column: pd.Series) -> Any:
        raise NotImplementedError

    def gaps(self, column: pd.Series) -> np.ndarray:
        """Which cells hold nothing that this kind can use."""
        return cells.strings(column) == ""

    def foreign(self, column: pd.Series) -> list[str]:
        """What new rows hold, if they have nothing in this column in common with the first ones."""
        return cells.distinct(column) if self.gaps(column).all() else []

    def dump(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def load(cls, entry: dict[str, Any]) -> Self:
        if "projection" in entry:
            entry = {**entry, "projection": Projection.load(entry["projection"])}
        return cls(**entry)


@dataclass(frozen=True, eq=False)
class Number(Coder):
    """The mean of a value's rank and of its place between the 1st and 99th percentiles.

    Neither has a unit. The rank spreads a skewed column out, and the place keeps the gaps between
    clusters. A second coordinate marks the gaps, if there were any.
    """

    knots: Floats
    scores: Floats
    has_gaps: bool
    mark: str

    @classmethod
    def fit(cls, column: pd.Series) -> Self | None:
        values = cells.numbers(column, mark := cells.decimal_mark(column))
        known = np.sort(values[~np.isnan(values)])
        if not len(known) or (known[0] == known[-1] and len(known) == len(values)):
            return None
        percentiles = known[np.linspace(0, len(known) - 1, KNOTS).round().astype(int)]
        low, high = percentiles[[1, -2]] if percentiles[1] < percentiles[-2] else known[[0, -1]]
        knots = np.unique(percentiles.clip(low, high))
        ranks = (known.searchsorted(knots) + known.searchsorted(knots, "right")) / (2 * len(known))
        scores = (ranks + (knots - low) / (high - low or 1)) / 2 * 12**0.5
        return cls(knots, scores - np.interp(known, knots, scores).mean(), len(known) < len(values), mark)

    def code(self, column: pd.Series) -> Floats:
        values = cells.numbers(column, self.mark)
        scores = np.where(np.isnan(values), 0, np.interp(values, self.knots, self.scores))
        return np.column_stack([scores, GAP * np.isnan(values)] if self.has_gaps else [scores])

    def gaps(self, column: pd.Series) -> np.ndarray:
        return np.isnan(cells.numbers(column, self.mark))


@dataclass(frozen=True, eq=False)
class Category(Coder):
    """A coordinate for each of the commonest values, a gap included. Any other value has none."""

    levels: list[str]

    @classmethod
    def fit(cls, column: pd.Series) -> Self | None:
        codes, levels = pd.factorize(cells.strings(column))
        commonest = np.argsort(-np.bincount(codes), kind="stable")[:MOST_LEVELS]
        return cls(levels[commonest].tolist()) if len(levels) > 1 else None

    def code(self, column: pd.Series) -> sp.csr_array:
        codes = self._codes(cells.strings(column))
        rows = np.flatnonzero(codes >= 0)
        return sp.csr_array((np.ones(len(rows)), (rows, codes[rows])), (len(codes), len(self.levels)))

    def foreign(self, column: pd.Series) -> list[str]:
        """One or two new values, as of a new month, are no sign of another coding. A whole new set is."""
        values = cells.distinct(column)
        recoded = len(values) > max(RECODED * len(self.levels), 1) and (self._codes(values) < 0).all()
        return values if recoded else []

    def _codes(self, values: Iterable[str]) -> Ints:
        """−1 for a new value, unless it differs from just one level only in its case."""
        places, distinct = pd.factorize(np.array(values, dtype=object))
        exact = {level: code for code, level in enumerate(self.levels)}
        folded: dict[str, int] = {}
        for level, code in exact.items():
            folded[level.casefold()] = -1 if level.casefold() in folded else code
        return np.array([exact.get(value, folded.get(value.casefold(), -1)) for value in distinct], int)[
            places
        ]


@dataclass(frozen=True, eq=False)
class Date(Coder):
    """The time as a number, and as a point on the circle of each cycle that the column goes round twice."""

    trend: Number
    cycles: list[float]
    form: str

    @classmethod
    def fit(cls, column: pd.Series) -> Self | None:
        days = cells.times(column, form := cells.date_form(column))
        if (trend := Number.fit(pd.Series(days))) is None:
            return None
        distinct = np.unique(days[~np.isnan(days)])
        step, span = np.diff(distinct).min(initial=np.inf), np.ptp(distinct)
        return cls(trend, [cycle for cycle in CYCLES if 2 * step < cycle <= span / 2], form)

    def code(self, column: pd.Series) -> Floats:
        days = cells.times(column, self.form)
        angles = 2 * np.pi * days[:, None] / np.array(self.cycles)
        circles = np.nan_to_num(np.hstack([np.cos(angles), np.sin(angles)])) / max(len(self.cycles), 1) ** 0.5
        return np.hstack([self.trend.code(pd.Series(days)), circles])

    def gaps(self, column: pd.Series) -> np.ndarray:
        return np.isnan(cells.times(column, self.form))

    @classmethod
    def load(cls, entry: dict[str, Any]) -> Self:
        return cls(Number.load(entry["trend"]), entry["cycles"], entry["form"])


@dataclass(frozen=True, eq=False)
class Text(Coder):
    """Latent semantic analysis of the terms that two texts or more share."""

    terms: list[str]
    projection: Projection
    weight: float

    @classmethod
    def fit(cls, column: pd.Series) -> Self | None:
        texts = cells.strings(column)
        texts = sample(texts[texts != ""], FITTED_TEXTS)
        counts, terms = count_terms(texts)
        shared = np.flatnonzero(np.bincount(counts.indices, minlength=len(terms)) > 1)
        if not len(shared) or len(set(texts)) < 2:
            return None
        length = counts.sum() / len(texts) / TERMS_IN_A_WORD
        projection = Projection.fit(counts[:, shared], counts=True)
        return cls([terms[term] for term in shared], projection, float(np.clip(length, 1, MOST_WEIGHT)))

    def code(self, column: pd.Series) -> np.ndarray:
        counts = count_terms(cells.strings(column), self.terms)[0]
        return self.projection.transform(counts) * (np.diff(counts.indptr) > 0)[:, None] * self.weight**0.5


@dataclass(frozen=True, eq=False)
class Vector(Coder):
    """Lists of numbers, such as embeddings, which keep their geometry."""

    projection: Projection

    @classmethod
    def fit(cls, column: pd.Series) -> Self | None:
        rows = cells.vectors(column)
        rows = rows[~np.isnan(rows).any(axis=1)]
        return cls(Projection.fit(rows)) if (rows != rows[:1]).any() else None

    def code(self, column: pd.Series) -> np.ndarray:
        rows = cells.vectors(column)
        known = ~np.isnan(rows).any(axis=1)
        given = self.projection.transform(
            rows[known] if known.any() else np.empty((0, self.projection.width))
        )
        points = np.zeros((len(rows), given.shape[1]), np.float32)
        points[known] = given * min(self.projection.width, MOST_WEIGHT) ** 0.5
        return points

    def gaps(self, column: pd.Series) -> np.ndarray:
        return np.isnan(cells.vectors(column).sum(axis=1))


CODERS: dict[str, type[Coder]] = {
    "number": Number,
    "category": Category,
    "date": Date,
    "text": Text,
    "vector": Vector,
}
