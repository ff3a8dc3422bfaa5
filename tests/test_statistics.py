"""Intervals, tests and ranks."""

from dataclasses import replace

import numpy as np
import pytest
from commands import TINY
from scipy import stats

from zoo.reports.formats import render
from zoo.reports.ranking import mean_ranks
from zoo.reports.statistics import by_subject, interval, like_best, ranks
from zoo.reports.tables import build_tables
from zoo.scoring import scores
from zoo.storage.records import read_records


def people(count, skill, rng):
    """Confusions of subjects who differ in how many windows they have and in how hard they are."""
    right = rng.beta(*skill, count)[:, None, None] ** rng.uniform(0.3, 1.7, (count, 4, 1))
    chances = right * np.eye(4) + (1 - right) / 3 * (1 - np.eye(4))
    return rng.multinomial(rng.integers(40, 120, (count, 4)), chances)


@pytest.mark.parametrize("count", [5, 9, 30])
@pytest.mark.parametrize("skill", [(8, 4), (20, 1.5)])
def test_intervals_cover_the_true_score(count, skill):
    rng = np.random.default_rng(0)
    truth, covered = scores(people(20_000, skill, rng).sum(axis=0)).weighted_f1, []
    for _ in range(500):
        confusions = people(count, skill, rng)
        without = by_subject([(list(map(str, range(count))), confusions)]).without
        low, high = interval(scores(confusions.sum(axis=0)).weighted_f1, without)
        covered.append(low <= truth <= high)
    assert 0.9 <= np.mean(covered) < 0.99


def test_with_one_subject_a_fold_the_jackknife_is_the_standard_error():
    confusions = people(8, (8, 4), np.random.default_rng(0))
    found = by_subject([([str(n)], confusions[n : n + 1]) for n in range(8)] * 2)
    assert np.sqrt(7 * found.without.var()) == pytest.approx(stats.sem(list(found.alone.values())))


@pytest.mark.parametrize("seed", range(10))
def test_verdicts_follow_scipys_t_test_and_holms_steps(seed):
    rng = np.random.default_rng(seed)
    table = rng.random(7) + rng.normal(-np.linspace(0, 0.05, 9)[:, None], 0.015, (9, 7))
    p = stats.ttest_rel(table[:1], table[1:], axis=1).pvalue
    expected = [True] * 9
    for step, row in enumerate(np.argsort(p)):
        if p[row] > 0.05 / (8 - step):
            break
        expected[row + 1] = False
    assert like_best([dict(enumerate(row)) for row in table]) == expected
    assert np.array_equal(ranks(table[0].round(1)), stats.rankdata(-table[0].round(1)))


def test_rows_with_few_or_other_subjects_get_no_verdict():
    five = dict.fromkeys("abcde", 0.9)
    assert like_best([five, five, dict.fromkeys("abcdf", 0.9)]) == [True, True, None]
    assert like_best([{"a": 1.0}, {"a": 0.1}]) == [None, None]


def test_few_subjects_are_said_to_be_few_and_data_sets_are_ranked(finished):
    records = list(read_records(finished[0]))
    assert "Too few test subjects (2)" in render(build_tables(records), "table")
    assert finished[2][TINY]["weighted_f1_low"] is finished[2][TINY]["like_best"] is None
    swap = {TINY: "cnn-lstm-attention", "cnn-lstm-attention": TINY}

    def elsewhere(name, models):
        return [
            replace(r, model=models.get(r.model, r.model), setting=replace(r.setting, dataset=name))
            for r in records
        ]

    tables = build_tables(records + elsewhere("b", {}) + elsewhere("c", swap))
    best = next(iter(finished[2]))
    assert [(row[0], row[-1]) for row in mean_ranks(tables).cells] == [
        (best, "1.33"),
        (swap[best], "1.67"),
    ]
    assert "Mean rank by weighted F1 on b, c, watch" in render(tables, "markdown")
    tables[0] = replace(tables[0], setting=replace(tables[0].setting, caveats=("partial: 1 of 9",)))
    assert "on b (partial), c, watch" in mean_ranks(tables).title
