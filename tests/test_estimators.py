import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits, make_blobs
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import submodal as sm

X, Y = make_blobs(150, centers=[[0, 0], [8, 0], [0, 8]], random_state=0)
FEW = np.where(np.arange(150) % 5 == 0, Y, -1)
NAMES = np.array(["cat", "dog", "eel"])


@pytest.mark.filterwarnings("ignore:y holds only -1 and 1")
@parametrize_with_checks([sm.GraphClassifier()])
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (FEW, Y),
        (np.where(FEW < 0, np.nan, FEW), Y),
        (np.where(FEW < 0, None, FEW), Y),
        (pd.Series(FEW, dtype="Int64").mask(FEW < 0), Y),
        (np.where(FEW < 0, -1, NAMES[FEW].astype(object)), NAMES[Y]),
        (np.where(FEW < 0, "-1", NAMES[FEW]), NAMES[Y]),
        (pd.Series(NAMES[FEW], dtype="category").mask(FEW < 0), NAMES[Y]),
    ],
)
def test_marks_of_no_label(given, expected):
    model = sm.GraphClassifier().fit(X, given)
    assert model.classes_.tolist() == sorted(set(expected))
    assert model.transduction_.tolist() == model.predict(X).tolist() == expected.tolist()
    assert model.score(X, given) == 1


def test_minus_one_and_one_alone_are_two_classes():
    signs = np.where(Y == 0, -1, 1)
    with pytest.warns(UserWarning, match="read as two classes"):
        model = sm.GraphClassifier().fit(X, signs)
    assert model.score(X, -signs) == 0


def test_no_label_is_refused():
    with pytest.raises(ValueError, match="no row has a label"):
        sm.GraphClassifier().fit(X, np.full(150, -1))


def test_pipelines_and_cross_validation_pass_over_unlabelled_rows():
    pipeline = make_pipeline(StandardScaler(), sm.GraphClassifier())
    assert cross_val_score(pipeline, X, FEW, cv=3).tolist() == [1, 1, 1]
    search = GridSearchCV(pipeline, {"graphclassifier__n_neighbors": [5, 10]}, cv=KFold(2))
    assert search.fit(X, FEW).best_score_ > 0.9


def test_a_raw_frame_with_repeated_ids():
    frame = pd.DataFrame({"x": X[:, 0] * 1e6, "high": np.where(X[:, 1] > 4, "yes", "no")}, index=Y)
    frame.iloc[1::50, 1] = None
    model = pickle.loads(pickle.dumps(sm.GraphClassifier().fit(frame, FEW)))
    assert model.feature_names_in_.tolist() == ["x", "high"]
    assert model.score(frame, Y) > 0.95


def test_texts():
    texts = [
        f"{verb} my {thing}" for thing in ("card", "transfer") for verb in ("find", "stop", "fix", "see")
    ]
    model = sm.GraphClassifier(2).fit(texts, [0, -1, -1, -1, 1, -1, -1, -1])
    assert model.predict(["Where are my cards?", "a late transfer"]).tolist() == [0, 1]


def test_sixty_labels_classify_new_digits():
    images, digits = load_digits(return_X_y=True)
    old, new = np.split(np.random.default_rng(0).permutation(len(digits)), [1400])
    chosen, y = list(sm.select(sm.GraphCut.from_features(images[old]), 60)), np.full(1400, -1)
    y[chosen] = digits[old][chosen]
    model = sm.GraphClassifier().fit(images[old], y)
    before = pickle.dumps(model)
    assert model.score(images[new], digits[new]) >= 0.93
    assert pickle.dumps(model) == before


@pytest.fixture
def strategy():
    pytest.importorskip("skactiveml")
    from submodal.estimators import QueryStrategy

    return QueryStrategy(random_state=0)


@pytest.mark.parametrize("method", ["auto", "psi"])
def test_the_loop_of_scikit_activeml(strategy, method):
    from skactiveml.classifier import ParzenWindowClassifier
    from skactiveml.utils import call_func

    strategy.set_params(method=method)
    y, model, gammas = np.full(150, np.nan), ParzenWindowClassifier(classes=[0, 1, 2]), []
    for _ in range(3):
        picks = call_func(strategy.query, X=X, y=y, clf=model, batch_size=3)
        y[picks] = Y[picks]
        gammas.append(strategy.gamma_)
    assert np.count_nonzero(y >= 0) == 9
    assert model.fit(X, y).score(X, Y) == 1
    assert gammas[0] is gammas[2]
    strategy.query(X[::-1], y)
    assert strategy.gamma_ is not gammas[0]


@pytest.mark.parametrize("candidates", [None, np.arange(1, 150, 5), X[:20] + 0.1])
def test_utilities_follow_the_conventions_of_scikit_activeml(strategy, candidates):
    from skactiveml.pool import RandomSampling

    y = np.where(FEW < 0, "none", NAMES[FEW])
    strategy.set_params(missing_label="none")
    picks, utilities = strategy.query(X, y, candidates, 4, return_utilities=True)
    theirs = RandomSampling(missing_label="none").query(X, y, candidates, 4, return_utilities=True)[1]
    assert np.array_equal(np.isnan(utilities[0]), np.isnan(theirs[0]))
    assert np.array_equal(np.isnan(utilities).sum(axis=1), np.isnan(theirs).sum(axis=1))
    assert np.array_equal(np.nanargmax(utilities, axis=1), picks)
    assert np.array_equal(clone(strategy).query(X, y, candidates, 4), picks)


def test_a_wrapper_of_scikit_activeml(strategy):
    from skactiveml.pool import SubSamplingWrapper

    picks = SubSamplingWrapper(strategy, 60, random_state=0).query(X, np.full(150, np.nan), batch_size=3)
    assert sorted(Y[picks]) == [0, 1, 2]


def test_a_batch_larger_than_the_pool(strategy):
    with pytest.warns(UserWarning, match="larger than number of candidates"):
        assert sorted(strategy.query(X, np.r_[np.nan, np.nan, Y[2:]], batch_size=5)) == [0, 1]


@pytest.mark.parametrize("dtype", [object, str])
def test_text_labels_are_read_as_everywhere_else(dtype):
    rows, y = [[0], [1], [2], [7], [8], [9]], np.array(["low ", "", "low", "?", "-1", "high"], dtype)
    model = sm.GraphClassifier(2).fit(rows, y)
    assert model.transduction_.tolist() == ["low"] * 3 + ["high"] * 3
    assert model.score(rows, y) == 1
