"""The time and memory of relational active learning, and of saving a learner."""

import resource
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from sklearn.linear_model import LogisticRegression

import submodal as sm
from benchmarks.timing import duration, table, timed
from submodal.relational import RDN, LabeledNetwork, Strategy, latent_groups

BATCHES = 5
RUNS = [(250, 30, False, 0.1), (250, 30, True, 0.25), (100_000, 1000, False, 20), (100_000, 1000, True, 90)]


def whole_run(network: LabeledNetwork, batch: int, relink: bool) -> RDN:
    learner = sm.Learner(network.graph, "ral", features=network.features, strategy=Strategy(relink=relink))
    return learner.run(network.labels.item, BATCHES * batch, batch=batch).fit()


def measure(nodes: int, batch: int, relink: bool, target: float) -> list[object]:
    whole_run(latent_groups(), 30, relink)  # compiles the kernels
    seconds = timed(partial(whole_run, latent_groups(nodes=nodes, seed=1), batch, relink))[1]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return [
        f"{nodes:,}",
        batch,
        "yes" if relink else "no",
        duration(seconds),
        f"{target} s",
        f"{peak:.0f} MB",
    ]


def runs() -> Iterator[list[object]]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:  # for the peak memory
        yield from fresh.map(measure, *zip(*RUNS, strict=True))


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
    table(["Nodes", "Batch", "Relinking", "Time", "Target", "Peak memory"], runs())
    print("One RDN on 10,000 nodes with 1,000 labels.\n")
    table(["Model", "fit", "predict"], models())
    print("The file of a learner with every node labelled.\n")
    table(["Nodes", "save", "load", "Size"], files())


if __name__ == "__main__":
    main()
