"""An audit class by class, and node by node."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from submodal._inputs.classes import read_classes
from submodal._util.arrays import Ints
from submodal.audit.marks import PENDING, RIGHT, UNSETTLED, WRONG
from submodal.audit.sample import Limits, Sample
from submodal.audit.state import State

if TYPE_CHECKING:
    import pandas as pd

STATUS = {PENDING: "pending", UNSETTLED: "skipped", RIGHT: "right", WRONG: "corrected"}


def precision(state: State, label: Hashable) -> Limits:
    (sample, answers), code = _answers(state), _code(state, label)
    return sample.precision(code, answers == code, sample.risk / 2)


def recall(state: State, label: Hashable) -> Limits:
    (sample, answers), code = _answers(state), _code(state, label)
    return sample.recall(code, answers == code, sample.risk / 4)


def by_class(state: State) -> pd.DataFrame:
    import pandas as pd

    (sample, answers), classes = _answers(state), state.subject.classes
    risk = sample.risk / (4 * len(classes))
    rows = [
        [label, *sample.precision(code, answers == code, risk), *sample.recall(code, answers == code, risk)]
        for code, label in enumerate(classes)
    ]
    names = [f"{name}{end}" for name in ("precision", "recall") for end in ("_lower", "", "_upper")]
    return pd.DataFrame(rows, columns=["class", *names])


def sheet(state: State) -> pd.DataFrame:
    import pandas as pd

    subject, checked = state.subject, state.checked
    nodes = list({**state.asked, **checked, **state.skipped})
    places = subject.nodes.locate(nodes)
    status = [
        "disputed" if node in state.answers.conflicts else STATUS[state.mark(node, place)]
        for node, place in zip(nodes, places.tolist(), strict=True)
    ]
    return pd.DataFrame(
        {
            "node": nodes,
            "predicted": [subject.classes[code] for code in subject.codes[places].tolist()],
            "label": pd.Series([checked.get(node) for node in nodes], dtype=object),
            "status": status,
        }
    )


def _answers(state: State) -> tuple[Sample, Ints]:
    """The sample, and the code of the answer for each drawn node, or −1."""
    if not isinstance(sample := state.design, Sample):
        raise ValueError("precision and recall need a plain sample, as in Audit(prediction, 200)")
    codes = {label: code for code, label in enumerate(state.classes)}
    drawn = state.subject.nodes.named(sample.drawn)
    return sample, np.array([codes.get(state.answers.labels.get(node), -1) for node in drawn], dtype=np.int64)


def _code(state: State, label: Hashable) -> int:
    return list(state.classes).index(read_classes([label], state.classes, declared=True)[0])
