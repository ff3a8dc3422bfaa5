import numpy as np
import pytest
from zoo.datasets import UserError, load
from zoo.datasets.protocols import BY_SUBJECT
from zoo.datasets.windows import Index, majority_labels


def index_of(subjects, y):
    return Index(
        np.arange(len(y)), np.array(y), np.arange(len(y)), np.array(subjects), np.array(subjects), 1
    )


@pytest.mark.parametrize("people", [3, 4, 7, 10, 13, 30])
def test_rotations_test_each_subject_once(people):
    index = index_of(np.repeat(np.arange(people), 2), [0, 1] * people)
    for protocol, count in (("subjects", min(5, people)), ("subjects", people), ("loso", 1)):
        folds = BY_SUBJECT[protocol].divide(index, count)
        assert (sum(fold.test.astype(int) for fold in folds) == 1).all()
        for fold in folds:
            assert (np.sum(fold, axis=0) == 1).all()
            assert fold.validation.sum() == 2 * max(1, round(people / 5))
            assert fold.train.any()


def test_every_part_gets_a_rare_class_where_it_can():
    index = index_of([*range(15), 2, 7, 11], [0] * 15 + [1] * 3)
    (fold,) = BY_SUBJECT["subjects"].divide(index, 1)
    assert all(set(index.y[mask]) == {0, 1} for mask in fold)


def test_the_watch_split_stays_as_released():
    subjects = load("watch").describe()["split_subjects"]
    assert (subjects["validation"], subjects["test"]) == ([5, 10], [3, 9])


@pytest.mark.parametrize("seed", range(5))
def test_a_window_takes_its_majority_label(seed):
    labels = np.random.default_rng(seed).integers(-1, 4, 300)
    starts = np.arange(0, 290, 3)
    expected = [np.bincount(labels[start : start + 11] + 1).argmax() - 1 for start in starts]
    assert majority_labels(labels, starts, 11).tolist() == expected


def test_overlapping_windows_are_not_stored_as_copies(cache):
    load("watch")
    before = sum(path.stat().st_size for path in cache.rglob("*"))
    train = load("watch", step=1).split().train
    assert len(train) > 100_000
    assert sum(path.stat().st_size for path in cache.rglob("*")) == before
    held = sum(value.nbytes for value in vars(train).values() if isinstance(value, np.ndarray))
    assert held < 32 * len(train)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "official"}, "subjects, loso"),
        ({"folds": 11}, "only 10 subjects"),
        ({"folds": 2, "protocol": "loso"}, "fixes its folds"),
        ({"window": 10**6}, "longest unbroken recording"),
        ({"step": 0}, "--step must be"),
        ({"source": "nowhere.zip"}, "does not exist"),
    ],
)
def test_impossible_options_are_refused(options, message):
    with pytest.raises(UserError, match=message):
        load("watch", **options).split()
