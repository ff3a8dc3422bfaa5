"""The oracles and hypermodels under the stock Keras Tuner."""

import sys

import keras_tuner
import numpy as np
import pytest
from commands import ROOT, execute
from zoo.search.pareto import ranks
from zoo.search.tuner import CellHyperModel, MOPSOOracle, NSGA2Oracle

import zoo

OBJECTIVES = [keras_tuner.Objective("gain", "max"), keras_tuner.Objective("cost", "min")]


class Formula(keras_tuner.Tuner):
    """Scores every kind of hyperparameter without a network. A cost of 7 is a failed trial."""

    def run_trial(self, trial):
        hp = trial.hyperparameters
        gain, cost = hp.Float("x", 1e-3, 1, sampling="log"), hp.Int("size", 1, 20)
        gain += hp.Boolean("flag") + hp.Float("stepped", 0, 1, step=0.25) + hp.Fixed("fixed", 1)
        kind = hp.Choice("kind", ["plain", "deep"])
        with hp.conditional_scope("kind", ["deep"]):
            depth = hp.Int("depth", 1, 3)
        if cost == 7:
            raise keras_tuner.errors.FailedTrialError
        gain += cost + (depth if kind == "deep" else 0)
        return {"gain": gain, "cost": cost, "multi_objective": cost - gain}


def tuned(kind, folder, trials):
    tuner = Formula(kind(OBJECTIVES, trials, population=5), directory=folder)
    tuner.search()
    return tuner.oracle


def values(oracle):
    return [oracle.trials[trial_id].hyperparameters.values for trial_id in oracle.start_order]


@pytest.mark.parametrize("kind", [NSGA2Oracle, MOPSOOracle])
def test_an_oracle_resumes_and_returns_a_true_front(kind, tmp_path):
    whole = tuned(kind, tmp_path / "whole", 30)
    tuned(kind, tmp_path / "parts", 13)
    assert values(tuned(kind, tmp_path / "parts", 30)) == values(whole)
    assert len({str(sorted(each.items())) for each in values(whole)}) == 30

    done = [trial for trial in whole.trials.values() if trial.status == "COMPLETED"]
    points = np.array(
        [[-t.metrics.get_best_value("gain"), t.metrics.get_best_value("cost")] for t in done]
    )
    expected = [trial for trial, rank in zip(done, ranks(points), strict=True) if rank == 0]
    assert len(expected) > 1
    assert whole.pareto_front() == expected
    assert set(whole.get_best_trials(len(expected))) == set(expected)


def test_a_space_is_a_hypermodel_whose_pick_is_an_architecture_file(tmp_path):
    hypermodel = CellHyperModel("compact", (16, 2), 3)
    objectives = ["val_loss", keras_tuner.Objective("params", "min")]
    tuner = keras_tuner.Tuner(
        MOPSOOracle(objectives, 2, population=2), hypermodel, directory=tmp_path
    )
    data = np.random.default_rng(0).normal(size=(12, 16, 2)), np.arange(12) % 3
    tuner.search(*data, validation_data=data, verbose=0)
    best = tuner.oracle.pareto_front()[0]
    (tmp_path / "best.json").write_text(hypermodel.architecture(best.hyperparameters).text())
    rebuilt = zoo.create_model(tmp_path / "best.json", (16, 2), 3)
    assert rebuilt.count_params() == best.metrics.get_best_value("params")


def test_the_example_runs(tmp_path):
    example = ROOT / "examples" / "tune_your_own_model.py"
    assert "'val_accuracy': 0." in execute([sys.executable, example], cwd=tmp_path).stdout
