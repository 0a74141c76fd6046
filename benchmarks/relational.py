"""The time and memory of relational active learning. It takes about two minutes."""

from collections.abc import Iterator
from functools import partial

from sklearn.linear_model import LogisticRegression

import submodal as sm
from benchmarks import sets
from benchmarks.timing import apart, duration, table, timed
from submodal.relational import RDN, LabeledNetwork, Strategy, latent_groups

BATCHES = 5
STRATEGIES = {"doubt": Strategy("doubt"), "wdd": Strategy("wdd"), "wdd, relinked": Strategy(relink=True)}


def whole_run(network: LabeledNetwork, batch: int, strategy: Strategy) -> RDN:
    learner = sm.Learner(network.graph, "ral", features=network.features, strategy=strategy)
    return learner.run(network.labels.item, BATCHES * batch, batch=batch).fit()


def measure(source: int | str, batch: int, strategy: Strategy) -> str:
    whole_run(latent_groups(), 30, strategy)  # compiles the kernels
    if isinstance(source, str):
        labels, graph, features = sets.load(source)
        network = LabeledNetwork(graph, labels, features)
    else:
        network = latent_groups(nodes=source, seed=1)
    return duration(timed(partial(whole_run, network, batch, strategy))[1])


def runs() -> Iterator[list[object]]:
    for source, batch in ((250, 30), (10_000, 100), (100_000, 1000), ("photo", 16)):
        name = "Amazon Photo" if source == "photo" else f"{source:,} nodes"
        for title, strategy in STRATEGIES.items():
            yield [name, batch, title, *apart(measure, source, batch, strategy)]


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


def main() -> None:
    print("A whole run: five batches and the final fit. All networks but the last are generated.\n")
    table(["Network", "Batch", "Strategy", "Time", "Peak memory"], runs())
    print("One RDN on 10,000 nodes with 1,000 labels.\n")
    table(["Model", "fit", "predict"], models())
