"""The time and memory of relational active learning, and of saving a learner."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sklearn.linear_model import LogisticRegression

import submodal as sm
from benchmarks.timing import apart, duration, table, timed
from submodal.relational import RDN, LabeledNetwork, Strategy, latent_groups

BATCHES = 5


def whole_run(network: LabeledNetwork, batch: int, relink: bool) -> RDN:
    learner = sm.Learner(network.graph, "ral", features=network.features, strategy=Strategy(relink=relink))
    return learner.run(network.labels.item, BATCHES * batch, batch=batch).fit()


def measure(nodes: int, batch: int, relink: bool) -> str:
    whole_run(latent_groups(), 30, relink)  # compiles the kernels
    return duration(timed(partial(whole_run, latent_groups(nodes=nodes, seed=1), batch, relink))[1])


def runs() -> Iterator[list[object]]:
    for nodes, batch in ((250, 30), (10_000, 100), (100_000, 1000)):
        for relink in (False, True):
            yield [f"{nodes:,}", batch, "yes" if relink else "no", *apart(measure, nodes, batch, relink)]


def models() -> Iterator[list[object]]:
    network = latent_groups(nodes=10_000, seed=1)
    known = dict(enumerate(network.labels[:1000].tolist()))
    for name, model in {
        "logistic, mean field": RDN(),
        "logistic, Gibbs": RDN(inference="gibbs"),
        "naive Bayes": RDN("bayes"),
        "probability tree": RDN("tree"),
        "scikit-learn's LogisticRegression": RDN(LogisticRegression()),
    }.items():
        fitting = timed(partial(model.fit, network.graph, known, network.features), patience=3, runs=3)[1]
        yield [name, duration(fitting), duration(timed(model.predict, runs=3)[1])]


def files() -> Iterator[list[object]]:
    for nodes in (250, 100_000):
        network = latent_groups(nodes=nodes, seed=1)
        learner = sm.Learner(network.graph, "ral", features=network.features, labels=network.labels)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "learner.zip")
            times = [duration(timed(partial(call, path))[1]) for call in (learner.save, sm.Learner.load)]
            yield [f"{nodes:,}", *times, f"{path.stat().st_size / 1e6:.2g} MB"]


def main() -> None:
    print("A whole run of WDD on a latent-group network: five batches, ten models, and the final fit.\n")
    table(["Nodes", "Batch", "Relinking", "Time", "Peak memory"], runs())
    print("One RDN on 10,000 nodes with 1,000 labels.\n")
    table(["Model", "fit", "predict"], models())
    print("The file of a learner with every node labelled.\n")
    table(["Nodes", "save", "load", "Size"], files())
