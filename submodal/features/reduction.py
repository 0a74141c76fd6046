"""Raw features of any kind as points, by rules that are fitted once and then serve other rows too."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from submodal._inputs.frames import as_pandas, is_frame
from submodal.features.matrix import Points, read_matrix
from submodal.features.projection import DIMENSIONS, Projection

if TYPE_CHECKING:
    from submodal.features.table import Table


@dataclass(frozen=True, eq=False)
class Reduction:
    """From an array, a sparse matrix or a raw data frame to centred points of about unit length.

    >>> reduction, points = Reduction.fit_transform([[0, 10], [0, 20], [0, 30]])
    >>> points[:, 1], reduction.transform([[0, 25]])[:, 1]
    (array([-1.,  0.,  1.], dtype=float32), array([0.5], dtype=float32))
    """

    table: Table | None
    projection: Projection

    @classmethod
    def fit_transform(
        cls,
        X: Any,
        dimensions: int = DIMENSIONS,
        *,
        columns: Mapping[Hashable, str] | None = None,
        angular: bool = False,
    ) -> tuple[Self, Points]:
        """The reduction, and the points of X. If ``angular``, the length of a row does not matter."""
        X = as_pandas(X) if is_frame(X) else read_matrix(X)
        if not X.shape[0]:
            raise ValueError("the features have no rows")
        if is_frame(X):
            from submodal.features.table import Table  # only frames need pandas

            table = Table.fit(X, columns)
            matrix = table.transform(X)
        elif columns is None:
            table, matrix = None, X
        else:
            raise ValueError("columns says how to treat a data frame, whose metric must be the default")
        projection = Projection.fit(matrix, dimensions, counts=False if table else None, angular=angular)
        return cls(table, projection), projection.transform(matrix)

    @property
    def dimensions(self) -> int:
        return len(self.projection.mean)

    def transform(self, X: Any) -> Points:
        """The points of other rows. Each depends on its own row alone."""
        if self.table is None:
            return self.projection.transform(read_matrix(as_pandas(X)))
        if not is_frame(X):
            raise ValueError(
                f"new rows must come in a data frame, as the first did; got a {type(X).__name__}"
            )
        return self.projection.transform(self.table.transform(as_pandas(X)))

    def dump(self) -> dict[str, Any]:
        return {"table": self.table and self.table.dump(), "projection": self.projection.dump()}

    @classmethod
    def load(cls, entry: dict[str, Any]) -> Self:
        from submodal.features.table import Table

        return cls(entry["table"] and Table.load(entry["table"]), Projection.load(entry["projection"]))
