"""`python -m zoo.search`, end to end, and its parts that decide what is trained."""

import json
import re
import subprocess
import time
from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest
from commands import command_line, environment, refusal, rows, run
from zoo.datasets import load
from zoo.search.exploration import Exploration
from zoo.search.journal import Journal

import zoo
from zoo.models.blueprint import Costs
from zoo.storage.records import read_records

DATA = ["--dataset", "watch", "--window", 16, "--step", 200]
SEARCH = [*DATA, "--population", 3, "--generations", 2, "--epochs", 1, "--max-params", 2500]


def journal_in(folder):
    (path,) = folder.rglob("*.search.json")
    return Journal.read(path)


def story(folder):
    return [replace(candidate, seconds=0) for candidate in journal_in(folder).candidates]


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    out = tmp_path_factory.mktemp("search")
    return out, rows("search", *SEARCH, "--out", out)


def test_finalists_are_tested_and_recorded_like_baselines(searched):
    out, table = searched
    found = [row for name, row in table.items() if name != "majority"]
    assert found and all(row["validation_f1"] > 0 and row["params"] <= 2500 for row in found)
    assert rows("leaderboard", out) == table
    model = zoo.load_model(found[0]["model_file"])
    assert (
        model.count_params()
        == zoo.create_model(found[0]["architecture_file"], (16, 6), 7).count_params()
    )


def test_no_network_is_trained_twice_or_over_the_limit(searched):
    candidates = journal_in(searched[0]).candidates
    assert len({candidate.fingerprint for candidate in candidates}) == 6
    assert max(candidate.costs.params for candidate in candidates) <= 2500


def test_a_killed_search_resumes_to_the_same_end_on_other_workers(searched, tmp_path):
    line = command_line("search", *SEARCH, "--out", tmp_path, "--jobs", 1)
    with subprocess.Popen(line, stderr=subprocess.DEVNULL, env=environment()) as command:
        while not list(tmp_path.rglob("*.search.json")):
            assert command.poll() is None
            time.sleep(0.1)
        command.kill()
    before = {c.fingerprint: c.seconds for c in journal_in(tmp_path).candidates if c.scores}
    assert 0 < len(before) < 6
    table = rows("search", *SEARCH, "--out", tmp_path)
    assert story(tmp_path) == story(searched[0])
    assert [row["weighted_f1"] for row in table.values()] == [
        row["weighted_f1"] for row in searched[1].values()
    ]


def test_a_found_architecture_transfers_and_reruns_from_its_record(
    searched, opportunity_zip, tmp_path
):
    row = next(row for row in searched[1].values() if row["params"])
    data = ["--dataset", "opportunity", "--source", opportunity_zip]
    moved = rows(
        "compare", *data, "--models", row["architecture_file"], "--epochs", 1, "--out", tmp_path
    )
    assert moved[row["model"]]["params"] > row["params"]
    record = next(record for record in read_records(tmp_path) if record.params)
    assert zoo.rerun(record.path, source=opportunity_zip).confusions == record.confusions


def test_inner_folds_hold_out_every_subject_but_never_see_the_test_ones():
    dataset = load("watch")
    folds = dataset.inner_splits(3)
    assert sorted(s for fold in folds for s in set(fold.validation.subjects)) == [
        1,
        2,
        4,
        5,
        6,
        7,
        8,
        10,
    ]
    for fold in folds:
        assert len(fold.test) == 0
        assert not set(fold.train.subjects) & {3, 9, *fold.validation.subjects}
        assert np.allclose(fold.mean, fold.train.x.mean(axis=(0, 1)), atol=0.01)
        assert not np.array_equal(fold.mean, dataset.split().mean)


@pytest.mark.parametrize(
    ("params", "score", "trials", "f1"),
    [(200, 0.5, 1, 0.6), (200, 0.85, 3, 0.85), (50, 0.5, 3, 0.5)],
)
def test_only_a_cheaper_rival_makes_a_candidate_hopeless(
    searched, tmp_path, params, score, trials, f1
):
    journal = replace(journal_in(searched[0]), path=tmp_path / "watch" / "a.search.json")
    (done := Future()).set_result((score, 1.0))
    some = journal.candidates[0]
    rival = replace(
        some, costs=Costs(params=100), scores=[0.8, 0.9, 1.0], f1=0.9, status="complete"
    )
    candidate = replace(some, costs=Costs(params=params), scores=[], status="waiting")
    race = Exploration(journal, load("watch").inner_splits(3), None, None)._race(candidate, [rival])
    with pytest.raises(StopIteration):
        next(race)
        while True:
            race.send(done)
    assert (len(candidate.scores), candidate.f1) == pytest.approx((trials, f1))


def test_studies_come_from_the_records(searched):
    printed = run("search.studies", searched[0]).stdout
    assert all(title in printed for title in ("By width", "Share of each operation", "Hypervolume"))
    page = (searched[0] / "studies" / "README.md").read_text()
    assert page.count("![]") == len(list((searched[0] / "studies").glob("*.svg"))) >= 4


def test_studies_say_when_each_strategy_matches_random_search(searched, tmp_path):
    """Twins of one search: one is twice as quick, and one finds only worse networks."""
    journal = journal_in(searched[0])
    for strategy, seconds, share in (("random", 60, 1), ("nsga2", 30, 1), ("mopso", 60, 0.5)):
        brief = replace(journal.brief, strategy=strategy)
        twins = [
            replace(journal.candidates[0], status="complete", seconds=seconds, f1=f1 * share)
            for f1 in (0.5, 0.9, *[0.5] * (120 // seconds))
        ]
        twins[-1].costs = replace(twins[-1].costs, params=10**6)
        Journal(brief.path(tmp_path), brief, twins).save()
    table = run("search.studies", tmp_path).stdout.partition("Hypervolume")[2]
    found = dict(re.findall(r"^\| (\w+) .*\| +(\S*) +\|$", table, re.MULTILINE))
    minutes = [float(found[strategy]) for strategy in ("nsga2", "random")]
    assert minutes == pytest.approx([1, 2], abs=0.08)  # it looks at 40 moments in 3 minutes
    assert found["mopso"] == ""


def test_a_newer_or_damaged_search_record_is_named(searched, tmp_path):
    journal = journal_in(searched[0])
    path = journal.brief.path(tmp_path)
    path.parent.mkdir()
    path.write_text(json.dumps({"format": 9}))
    assert f"{path.name} has format 9" in refusal("search", *SEARCH, "--out", tmp_path)
    path.write_bytes(journal.path.read_bytes()[:500])
    assert f"{path.name} is damaged" in refusal("search", *SEARCH, "--out", tmp_path)


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        (["--objectives", "error,size"], "params, flops, mac, ram"),
        (["--objectives", "params"], "must include error"),
        (["--strategy", "nsga"], "nsga2"),
        (["--protocol", "loso"], "one fold"),
        (["--minutes", "0"], "above 0"),
        (["--minutes", "0.01"], "Raise --minutes"),
    ],
)
def test_mistakes_get_a_short_answer(options, cure, tmp_path):
    assert cure in refusal("search", *DATA, *options, "--out", tmp_path)
