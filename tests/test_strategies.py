"""Sorting, crowding, hypervolume and the strategies, with pymoo as the oracle."""

import numpy as np
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2 as PymooNSGA2
from pymoo.indicators.hv import HV
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting
from zoo.search.pareto import crowding, hypervolume, ranks, undominated
from zoo.search.strategies import MOPSO, NSGA2, STRATEGIES, Gene, Strategy

LEVELS = 1001


def fresh():
    """An `accept` that takes each genome once."""
    seen = set()
    return lambda genome: genome not in seen and not seen.add(genome)


def solve(kind, problem, seed, population=40, generations=100):
    """Every generation's genomes and objectives, and the strategy as it ends."""
    strategy = kind([Gene(LEVELS, ordered=True)] * problem.n_var, population, seed)
    accept, history = fresh(), []
    for _ in range(generations):
        genomes = list(strategy.ask(accept))
        history.append((genomes, problem.evaluate(np.array(genomes) / (LEVELS - 1))))
        strategy.tell(*history[-1])
    return history, strategy


@pytest.mark.parametrize("seed", range(30))
def test_sorting_crowding_and_hypervolume_agree_with_pymoo(seed):
    rng = np.random.default_rng(seed)
    points = rng.random((rng.integers(3, 40), rng.integers(2, 5)))
    tied = points.round(1)
    reference = np.full(points.shape[1], 0.9)
    for sample in (points, tied):
        assert np.array_equal(ranks(sample), NonDominatedSorting().do(sample, return_rank=True)[1])
        assert np.array_equal(undominated(sample), ranks(sample) == 0)
        assert hypervolume(sample, reference) == pytest.approx(HV(ref_point=reference)(sample))
    assert np.allclose(crowding(points), calc_crowding_distance(points))


@pytest.mark.parametrize(("name", "variables"), [("zdt1", 30), ("dtlz2", 10)])
def test_nsga2_reaches_pymoos_hypervolume(name, variables):
    problem = get_problem(name, n_var=variables)
    volume = HV(ref_point=np.full(problem.n_obj, 1.1))
    ours = [volume(solve(NSGA2, problem, seed, generations=200)[1].objectives) for seed in range(5)]
    theirs = [
        volume(minimize(problem, PymooNSGA2(40), ("n_gen", 200), seed=seed).F) for seed in range(5)
    ]
    noise = np.hypot(np.std(ours, ddof=1), np.std(theirs, ddof=1))
    assert np.mean(ours) > np.mean(theirs) - 2 * noise, (ours, theirs)


@pytest.mark.parametrize("kind", [NSGA2, MOPSO])
def test_a_strategy_beats_random_search(kind):
    problem = get_problem("zdt1", n_var=10)

    def volume(kind, seed):
        history, _ = solve(kind, problem, seed, population=20, generations=20)
        return hypervolume(np.concatenate([points for _, points in history]), np.array([1.1, 4]))

    assert min(volume(kind, seed) for seed in range(3)) > max(
        volume(Strategy, seed) for seed in range(3)
    )


@pytest.mark.parametrize("kind", STRATEGIES.values())
def test_telling_the_history_again_restores_a_strategy(kind):
    history, original = solve(kind, get_problem("zdt1", n_var=5), 3, population=8, generations=4)
    restored = kind(original.genes, 8, 3)
    for generation in history:
        restored.tell(*generation)
    assert list(restored.ask(fresh())) == list(original.ask(fresh()))


@pytest.mark.parametrize("kind", STRATEGIES.values())
def test_genomes_stay_in_bounds_until_the_space_is_used_up(kind):
    strategy, accept, found = (
        kind([Gene(2, False), Gene(3, True), Gene(1, False)], 4, 0),
        fresh(),
        [],
    )
    while genomes := list(strategy.ask(accept)):
        strategy.tell(genomes, [(a, -b) for a, b, _ in genomes])
        found += genomes
    assert sorted(found) == [(a, b, 0) for a in range(2) for b in range(3)]


def test_odds_favour_choices_but_give_way_to_a_limit():
    genes = [Gene(2, False, odds=(1, 1000))] * 3
    assert set(Strategy(genes, 20, 0).ask(lambda genome: True)) == {(1, 1, 1)}
    assert len(list(Strategy(genes, 20, 0).ask(lambda genome: not any(genome)))) == 20
