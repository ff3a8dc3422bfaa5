"""The search proper: generations of candidates, raced over subject folds of the training data."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import count, islice
from statistics import fmean

import numpy as np

from ..datasets import Split
from ..datasets.console import note
from ..datasets.errors import UserError
from ..jobs.chains import Chain, run_chains
from ..jobs.job import Design, Job
from ..jobs.pool import Pool
from ..models.registry import Model
from ..recipes import COMMON
from .encoding import Encoding
from .journal import Candidate, Journal, front
from .strategies import STRATEGIES, Genome
from .trials import trial

SEARCH_FOLDS = 3
# A third of the common recipe's steps at three times its rate. At the usual rate, small networks
# that would do well in full look hopeless after so few steps.
SEARCH_RECIPE = replace(COMMON, max_steps=600, learning_rate=0.01)
# A candidate stops once it trails one that costs no more by this much F1 on the same folds.
HOPELESS_GAP = 0.015
# Further than this below the best F1, being small earns a candidate no place among the parents.
# Else the tiniest networks, which nothing can dominate, take over the population.
FOCUS_GAP = 0.02


class Exploration:
    def __init__(
        self, journal: Journal, splits: list[Split], workers: Pool, deadline: Callable[[], float]
    ) -> None:
        self._journal, self._brief = journal, journal.brief
        self._splits, self._workers, self._deadline = splits, workers, deadline
        self._encoding = Encoding(self._brief.space, self._brief.nodes)
        genes = self._encoding.genes
        self._strategy = STRATEGIES[self._brief.strategy](
            genes, self._brief.population, self._brief.seed
        )

    def run(self, generations: int | None) -> list[Candidate]:
        """Go on from the journal until the generations or the time are used up."""
        explored: list[Candidate] = []
        for number in islice(count(), generations):
            candidates = self._journal.generation(number) or self._propose(number)
            rivals = [candidate for candidate in explored if candidate.status == "complete"]
            explored += candidates
            waiting = [candidate for candidate in candidates if candidate.status == "waiting"]
            # Cheapest first for an early result; later dearest first, so no worker ends up idle.
            waiting.sort(key=lambda candidate: candidate.costs.mac, reverse=number > 0)
            chains = (self._race(candidate, rivals) for candidate in waiting)
            in_time = run_chains(chains, self._workers, self._deadline)
            if waiting:
                self._journal.save()
            if not (candidates and in_time):
                break
            self._tell(candidates, explored)
            if waiting:
                self._show(number, explored)
        return [candidate for candidate in explored if candidate.status != "waiting"]

    def _tell(self, candidates: list[Candidate], explored: list[Candidate]) -> None:
        objectives, best = self._brief.objectives, max(explored, key=lambda c: c.f1)
        points = np.array([candidate.point(objectives) for candidate in candidates])
        behind = np.array([candidate.f1 < best.f1 - FOCUS_GAP for candidate in candidates])
        points[behind] = np.maximum(points[behind], best.point(objectives))
        self._strategy.tell([candidate.genome for candidate in candidates], points.tolist())

    def _propose(self, number: int) -> list[Candidate]:
        """A generation of networks that are new and within the limits; none if time runs out."""
        brief, known = self._brief, self._journal.candidates
        # Different cells can still give one network, as strides give way on short windows.
        seen = {name for c in known for name in (c.architecture.name, c.fingerprint)}
        accepted: list[Candidate] = []
        too_large = 0

        def accept(genome: Genome) -> bool:
            nonlocal too_large
            architecture = self._encoding.decode(genome)
            if architecture.name in seen or time.monotonic() >= self._deadline():
                return False
            design = Design(Model(architecture.space, architecture))  # so the name is no difference
            built = self._workers.ask("training.tasks.inspect", design, self._splits[0]).result()
            limits = ((built.costs.params, brief.max_params), (built.costs.flops, brief.max_flops))
            fits = all(limit is None or cost <= limit for cost, limit in limits)
            is_new = built.architecture not in seen
            seen.update((architecture.name, built.architecture))
            too_large += not fits
            if fits and is_new:
                accepted.append(
                    Candidate(
                        generation=number,
                        genome=genome,
                        architecture=architecture,
                        fingerprint=built.architecture,
                        costs=built.costs,
                    )
                )
            return fits and is_new

        genomes = list(self._strategy.ask(accept))
        if time.monotonic() >= self._deadline():
            return []
        if not genomes and not known:
            raise UserError(
                f"none of {too_large} networks fits the limits. Raise --max-params or --max-flops."
            )
        known += accepted
        return accepted

    def _race(self, candidate: Candidate, rivals: list[Candidate]) -> Chain[None]:
        """Rivals come from earlier generations alone, so the order of finishing decides nothing."""
        limits = {name: getattr(candidate.costs, name) for name in self._brief.objectives[1:]}
        cheaper = [r for r in rivals if all(getattr(r.costs, n) <= limits[n] for n in limits)]
        scores = candidate.scores
        for split in self._splits[len(scores) :]:
            if scores and cheaper:
                best = max(cheaper, key=lambda rival: rival.f1)
                gap = fmean(best.scores[: len(scores)]) - fmean(scores)
                if gap > HOPELESS_GAP:
                    candidate.status, candidate.f1 = "stopped", max(0.0, best.f1 - gap)
                    return
            brief = self._brief
            job = Job(candidate.design, candidate.blueprint, split, brief.seed, brief.recipe)
            yield from trial(job, self._journal, candidate.add_score)
            if candidate.status == "failed":
                return
        candidate.status, candidate.f1 = "complete", fmean(scores)

    def _show(self, number: int, explored: list[Candidate]) -> None:
        best = front(explored, self._brief.objectives)
        points = ", ".join(f"{c.f1:.3f} at {c.costs.params:,}" for c in best)
        note(f"Generation {number + 1}, {len(explored)} candidates. F1 at parameters: {points}")
