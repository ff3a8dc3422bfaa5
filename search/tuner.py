"""For Keras Tuner: the zoo's spaces as hypermodels, and its strategies as oracles.

Needs the `tuner` extra.
"""

from itertools import compress
from typing import Any, ClassVar

import keras
import keras_tuner
import numpy as np
from keras_tuner.engine.trial import Trial, TrialStatus

from ..models.architecture import SPACES, Architecture
from ..models.costs import count_costs
from ..models.network import assemble
from ..models.registry import Model
from ..recipes import COMMON
from .encoding import Encoding
from .journal import OBJECTIVES
from .pareto import best_first, undominated
from .strategies import MOPSO, NSGA2, Gene, Genome, Strategy

FLOAT_LEVELS = 1000  # of a hyperparameter that has no step


class CostedHyperModel(keras_tuner.HyperModel):
    """Reports `params`, `flops`, `mac` and `ram` with each epoch, for use as objectives."""

    def fit(
        self, hp: keras_tuner.HyperParameters, model: keras.Model, *args: Any, **kwargs: Any
    ) -> Any:
        costs = vars(count_costs(model))
        reported = {name: costs[name] for name in OBJECTIVES[1:] if costs[name] is not None}
        report = keras.callbacks.LambdaCallback(on_epoch_end=lambda _, logs: logs.update(reported))
        return model.fit(*args, **kwargs | {"callbacks": [report, *kwargs.get("callbacks", ())]})


class CellHyperModel(CostedHyperModel):
    """The `compact` or `harnas` space. Train on standardised windows and whole-number labels."""

    def __init__(
        self, space: str, input_shape: tuple[int, int], num_classes: int, nodes: int | None = None
    ) -> None:
        super().__init__(name=space)
        self.encoding = Encoding(space, nodes or SPACES[space].nodes)
        self.input_shape, self.num_classes = input_shape, num_classes

    def architecture(self, hp: keras_tuner.HyperParameters) -> Architecture:
        """What these values stand for. Its `text()` is a file for `--models`."""
        genes = zip(self.encoding.choices.items(), self.encoding.genes, strict=True)
        values = {
            name: hp.Choice(name, list(choices), gene.ordered) for (name, choices), gene in genes
        }
        return self.encoding.architecture(values)

    def build(self, hp: keras_tuner.HyperParameters) -> keras.Model:
        architecture = self.architecture(hp)
        model = assemble(
            Model(architecture.name, architecture), self.input_shape, self.num_classes, 1
        )
        optimizer = keras.optimizers.AdamW(COMMON.learning_rate, COMMON.weight_decay)
        model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
        return model


class _StrategyOracle(keras_tuner.Oracle):
    """Keeps each objective apart, where Keras Tuner's own oracles add them up.

    The strategy is rebuilt from the finished trials, which Keras Tuner stores, so a search resumes.
    """

    strategy: ClassVar[type[Strategy]]

    def __init__(
        self, objective: Any, max_trials: int, population: int = 20, seed: int = 0, **kwargs: Any
    ) -> None:
        super().__init__(objective, max_trials, **kwargs)
        self.population, self.seed = population, seed  # Keras Tuner would take 0 as no seed

    def pareto_front(self) -> list[Trial]:
        """The completed trials that no other dominates."""
        trials, points = self._completed()
        return list(compress(trials, undominated(points)))

    def get_best_trials(self, num_trials: int = 1) -> list[Trial]:
        """By front, and within a front the least crowded first."""
        trials, points = self._completed()
        return [trials[n] for n in best_first(points)[:num_trials]]

    def populate_space(self, trial_id: str) -> dict[str, Any]:
        trials = [self.trials[started] for started in self.start_order]
        told = trials[: len(trials) - len(trials) % self.population]
        if any(trial.trial_id not in self.end_order for trial in told):
            return {"status": TrialStatus.IDLE, "values": None}
        space = self.hyperparameters.space
        strategy = self.strategy([_gene(hp) for hp in space], self.population, self.seed)
        for start in range(0, len(told), self.population):
            generation = told[start : start + self.population]
            strategy.tell(list(map(self._genome, generation)), list(map(self._point, generation)))

        seen = {self._compute_values_hash(trial.hyperparameters.values) for trial in told}

        def accept(genome: Genome) -> bool:
            key = self._compute_values_hash(self._values(genome))
            is_new = key not in seen
            seen.add(key)
            return is_new

        for genome in strategy.ask(accept):
            if not self._duplicate(values := self._values(genome)):
                return {"status": TrialStatus.RUNNING, "values": values}
        return {"status": TrialStatus.STOPPED, "values": None}

    def _values(self, genome: Genome) -> dict[str, Any]:
        chosen = keras_tuner.HyperParameters()
        for hp, gene in zip(self.hyperparameters.space, genome, strict=True):
            chosen.merge([hp])
            if chosen.is_active(hp):
                chosen.values[hp.name] = _levels(hp)[gene]
        return dict(chosen.values)

    def _genome(self, trial: Trial) -> Genome:
        def level(hp: Any) -> int:
            value, levels = trial.hyperparameters.values.get(hp.name, hp.default), _levels(hp)
            return (
                levels.index(value)
                if value in levels
                else int(hp.value_to_prob(value) * (len(levels) - 1))
            )

        return tuple(map(level, self.hyperparameters.space))

    def _point(self, trial: Trial) -> list[float]:
        objectives = getattr(self.objective, "objectives", [self.objective])
        if trial.status != TrialStatus.COMPLETED:
            return [float(np.finfo(np.float32).max)] * len(objectives)
        values = (trial.metrics.get_best_value(objective.name) for objective in objectives)
        return [v if o.direction == "min" else -v for o, v in zip(objectives, values, strict=True)]

    def _completed(self) -> tuple[list[Trial], np.ndarray]:
        trials = [trial for trial in self.trials.values() if trial.status == TrialStatus.COMPLETED]
        points = [self._point(trial) for trial in trials]
        return trials, np.array(points) if points else np.empty((0, 1))


class NSGA2Oracle(_StrategyOracle):
    strategy = NSGA2


class MOPSOOracle(_StrategyOracle):
    strategy = MOPSO


def _levels(hp: Any) -> list[Any]:
    """The values that a gene stands for."""
    if getattr(hp, "step", 1) is None and isinstance(hp.default, float):
        return [hp.prob_to_value((level + 0.5) / FLOAT_LEVELS) for level in range(FLOAT_LEVELS)]
    return list(hp.values)


def _gene(hp: Any) -> Gene:
    return Gene(len(_levels(hp)), getattr(hp, "ordered", True))
