"""From the search's noisy scores to a few networks that are worth testing."""

from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean

import numpy as np

from ..datasets import Split
from ..jobs.chains import Chain
from ..jobs.job import Job
from ..recipes import Recipe
from .journal import Brief, Candidate, Journal
from .pareto import best_first
from .trials import trial

FINALISTS = 8
MOST_ACCURATE = 3  # of them, whatever their costs, since noise decides among the best
CONFIRMATION_FOLDS = 5
# However small it is, a candidate this far below the best F1 is no finalist.
CONTENDER_GAP = 0.05
SAFETY = 1.25  # on forecasts of time


@dataclass(frozen=True)
class Finals:
    """Finalists are trained in full on further subject folds, with a seed of their own."""

    brief: Brief
    recipe: Recipe
    splits: list[Split]
    search_steps: int  # that a complete candidate's `seconds` paid for
    final_steps: int
    workers: int

    def contenders(self, candidates: list[Candidate]) -> list[Candidate]:
        """The most accurate candidates, and then the best fronts, well spread."""
        complete = [candidate for candidate in candidates if candidate.status == "complete"]
        if not complete:
            return []
        best = sorted(complete, key=lambda c: (-c.f1, c.costs.params))[:MOST_ACCURATE]
        near = [c for c in complete if c.f1 >= best[0].f1 - CONTENDER_GAP]
        order = best_first(np.array([candidate.point(self.brief.objectives) for candidate in near]))
        return [*best, *(near[n] for n in order if near[n] not in best)][:FINALISTS]

    def training_seconds(self, candidate: Candidate) -> float:
        return SAFETY * candidate.seconds * max(1 / 2, self.final_steps / self.search_steps)

    def seconds(self, finalists: list[Candidate]) -> list[float]:
        """The time to confirm and then train the first finalist, the first two, and so on."""
        trainings = (1 + len(self.splits) - len(c.confirmations) for c in finalists)
        work = (n * self.training_seconds(c) for n, c in zip(trainings, finalists, strict=True))
        return [total / self.workers for total in accumulate(work)]

    def confirm(self, candidate: Candidate, journal: Journal) -> Chain[None]:
        for split in self.splits[len(candidate.confirmations) :]:
            job = Job(
                candidate.design, candidate.blueprint, split, self.brief.seed + 1, self.recipe
            )
            yield from trial(job, journal, candidate.add_confirmation)

    def is_confirmed(self, candidate: Candidate) -> bool:
        return len(candidate.confirmations) == len(self.splits)

    def describe(self, candidate: Candidate) -> str:
        scores = f"{candidate.f1:.3f} in the search"
        if self.is_confirmed(candidate):
            scores += f", {fmean(candidate.confirmations):.3f} on {len(self.splits)} further folds"
        return f"{candidate.architecture.name}: {candidate.costs.params:,} parameters, F1 {scores}"
