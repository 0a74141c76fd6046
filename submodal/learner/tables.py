"""A ledger as data frames."""

from __future__ import annotations

from typing import TYPE_CHECKING

from submodal.learner.ledger import Ledger

if TYPE_CHECKING:
    import pandas as pd


def by_node(ledger: Ledger) -> pd.DataFrame:
    import pandas as pd

    nodes = list(dict.fromkeys([*ledger.asked, *ledger.labels, *ledger.skipped]))
    status = dict.fromkeys(ledger.skipped, "skipped") | dict.fromkeys(ledger.labels, "labeled")
    return pd.DataFrame(
        {
            "node": nodes,
            "label": pd.Series(map(ledger.labels.get, nodes), dtype=object),
            "status": [status.get(node, "pending") for node in nodes],
            "asked": [node in ledger.asked for node in nodes],
            "conflict": pd.Series(map(ledger.answers.conflicts.get, nodes), dtype=object),
        }
    )


def by_answer(ledger: Ledger) -> pd.DataFrame:
    import pandas as pd

    history = ledger.answers.history
    answers = [answer for given in history.values() for answer in given]
    return pd.DataFrame(
        {
            "node": [node for node, given in history.items() for _ in given],
            "label": pd.Series([answer.label for answer in answers], dtype=object),
            "by": pd.Series([answer.by for answer in answers], dtype=object),
            "time": pd.to_datetime([answer.time for answer in answers], unit="s", utc=True).round("ms"),
            "status": [answer.status for answer in answers],
        }
    )
