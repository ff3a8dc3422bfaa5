"""Each fault is caused for real, in `compare` and in `search`, and must change no score."""

import json
import pickle
import resource
import signal
import zipfile
from dataclasses import replace

import numpy as np
import psutil
import pytest
from commands import ROOT, TINY, command_line, refusal, rows, run
from faults import dask, is_gone, started, under_way, until, workers_of
from zoo.datasets import UserError, load
from zoo.search.journal import Journal

import zoo
from zoo.jobs import machine, workers
from zoo.jobs.job import Design, Job
from zoo.models.architecture import Architecture
from zoo.recipes import COMMON
from zoo.storage.checkpoints import Checkpoint
from zoo.storage.records import read_record, read_records
from zoo.training import tasks

DATA = ["--dataset", "watch", "--window", 16, "--step", 300, "--epochs", 2]
OPTIONS = {
    "compare": [*DATA, "--models", TINY, "--seeds", 3],
    "search": [*DATA, "--population", 2, "--generations", 1, "--max-params", 3000, "--seed", 1],
}
# These start many processes, so the quick tests take only some of them.
slow = pytest.mark.slow
BOTH = ["compare", pytest.param("search", marks=slow)]


def story(folder):
    """All that was found, but for how long it took."""
    records = [
        replace(record, train_seconds=0, latency_ms=0, threads=0) for record in read_records(folder)
    ]
    journals = map(Journal.read, folder.rglob("*.search.json"))
    return records, [replace(c, seconds=0) for journal in journals for c in journal.candidates]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    stories = {}

    def of(name):
        if name not in stories:
            run(name, *OPTIONS[name], "--out", out := tmp_path_factory.mktemp(name))
            stories[name] = story(out)
        return stories[name]

    return of


def test_a_training_in_stretches_gives_the_same_network(tmp_path):
    split = load("watch", window=16, step=300).split()
    design = Design(TINY, 0.25)
    job = Job(
        design, tasks.inspect(design, split), split, 0, replace(COMMON, epochs=1, batch_size=99)
    )
    state, stretches = Checkpoint(), 0
    while isinstance(state := tasks.train(job, state, 0), Checkpoint):
        state.write(tmp_path / "c.npz")
        state, stretches = Checkpoint.read(tmp_path / "c.npz"), stretches + 1
    whole = tasks.train(job)
    assert stretches == job.steps - 1 > 2 and state.history == whole.history
    assert np.array_equal(state.predictions, whole.predictions)
    (tmp_path / "c.npz").write_bytes((tmp_path / "c.npz").read_bytes()[:-40])
    assert Checkpoint.read(tmp_path / "c.npz").step == 0


@pytest.mark.parametrize("name", BOTH)
@pytest.mark.parametrize("stop", [pytest.param(signal.SIGINT, marks=slow), signal.SIGKILL])
def test_a_stopped_command_leaves_no_worker_and_resumes(name, stop, undisturbed, tmp_path):
    with under_way(name, *OPTIONS[name], out=tmp_path) as command:
        family = [psutil.Process(command.pid), *workers_of(command)]
        assert not any(process.net_connections("inet") for process in family)
        command.send_signal(stop)
        until(lambda: all(map(is_gone, family)), 10)
        assert len(family) > 1
        told = command.stderr.read()
        assert "Warning" not in told and (stop == signal.SIGKILL or "run the same command" in told)
    run(name, *OPTIONS[name], "--out", tmp_path)
    assert story(tmp_path) == undisturbed(name)
    assert not any(tmp_path.rglob("*.checkpoint.npz"))


def test_a_checkpoint_is_what_a_command_goes_on_from(tmp_path):
    with under_way("compare", *OPTIONS["compare"], out=tmp_path):
        pass
    path = next(tmp_path.rglob("*.checkpoint.npz"))
    replace(Checkpoint.read(path), seconds=5000).write(path)
    assert rows("compare", *OPTIONS["compare"], "--out", tmp_path)[TINY]["train_seconds"] > 1000


@slow
@pytest.mark.parametrize("name", OPTIONS)
def test_a_killed_worker_costs_no_score(name, undisturbed, tmp_path):
    line = command_line(name, *OPTIONS[name], "--out", tmp_path)
    with started(line) as command:
        until(
            lambda: (
                any(tmp_path.rglob("builders*.run.json")) or any(tmp_path.rglob("*.search.json"))
            )
        )
        for process in workers_of(command):
            process.kill()
        assert command.wait(300) == 0
    assert story(tmp_path) == undisturbed(name)


def test_a_job_is_tried_twice_and_then_fails_with_its_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_TEST_MARK", str(tmp_path / "mark"))
    names = ("broken", "diverging", "crashing", "crashing_once", "greedy")
    models = ",".join(f"builders:{name}" for name in names)
    options = [*DATA, "--models", models, "--out", tmp_path, "--format", "json"]
    done = run("compare", *options, status=1)
    assert {row["model"] for row in json.loads(done.stdout)} == {
        "builders:crashing_once",
        "majority",
    }
    causes = ("no such layer", "turned NaN", "crashed or was killed twice", "out of memory twice")
    assert all(cause in done.stderr for cause in causes) and "Traceback" not in done.stderr


@slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("os.kill(os.getpid(), 11)", "twice (SIGSEGV)"),
        ("bytearray(2**60)", "out of memory twice"),
        ("(windows := windows * float('nan'))", "turned NaN"),
    ],
)
def test_a_failing_candidate_costs_a_search_only_itself(
    fault, cause, undisturbed, tmp_path, monkeypatch
):
    first, second = undisturbed("search")[1]
    (tmp_path / "sitecustomize.py").write_text(f"""
import os, sys
sys.path.insert(0, {str(ROOT)!r})
from zoo.models.architecture import Architecture
build = Architecture.__call__
def sabotaged(self, windows, *, width):
    if self.name == {first.architecture.name!r} and windows.name != "windows":
        {fault}
    return build(self, windows, width=width)
Architecture.__call__ = sabotaged
""")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    done = run("search", *OPTIONS["search"], "--out", tmp_path)
    assert cause in done.stderr and second.architecture.name in done.stdout
    failed, other = story(tmp_path)[1]
    assert (failed.status, other.scores) == ("failed", second.scores)


@slow
@pytest.mark.parametrize("name", OPTIONS)
def test_two_commands_share_a_folder_and_a_cache(name, undisturbed, tmp_path):
    line = command_line(name, *OPTIONS[name], "--out", tmp_path / "out", "--jobs", 1)
    shared = {"ZOO_CACHE": str(tmp_path / "cache")}
    with started(line, **shared) as one, started(line, **shared) as other:
        assert [one.wait(300), other.wait(300)] == [0, 0]
    assert story(tmp_path / "out") == undisturbed(name)


@slow
@pytest.mark.parametrize("name", OPTIONS)
def test_a_full_disk_and_a_damaged_record_are_named(name, undisturbed, tmp_path):
    with under_way(name, *OPTIONS[name], out=tmp_path) as command:
        resource.prlimit(command.pid, resource.RLIMIT_FSIZE, (200, 200))
        assert command.wait(60) == 2
        assert f"File too large: '{tmp_path}" in command.stderr.read().splitlines()[-1]
    assert not any(tmp_path.rglob("*.tmp"))
    run(name, *OPTIONS[name], "--out", tmp_path)
    damaged = next(record.path for record in read_records(tmp_path) if record.params)
    damaged.write_bytes(damaged.read_bytes()[:300])
    shown = run("leaderboard", tmp_path)
    assert damaged.name in shown.stderr and "majority" in shown.stdout
    assert damaged.name in run(name, *OPTIONS[name], "--out", tmp_path).stderr
    assert story(tmp_path) == undisturbed(name)


@pytest.mark.parametrize(
    ("line", "limit", "used"),
    [
        ("0::/job/step", "job/memory.max", "anon"),
        ("4:memory:/a", "memory/memory.limit_in_bytes", "total_rss"),
    ],
)
def test_workers_fit_a_containers_memory(line, limit, used, tmp_path, monkeypatch):
    (tmp_path / "cgroup").write_text(f"3:cpu:/\n{line}\n")
    (tmp_path / limit).parent.mkdir()
    (tmp_path / limit).write_text(f"{2**31}\n")
    (tmp_path / limit).with_name("memory.stat").write_text(f"file 9999\n{used} 1000\n")
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(workers, "cores", lambda: 64)
    assert machine.free_memory() == 2**31 - 1000
    with workers.Workers.for_plan(10, 1, None) as pool:
        assert pool.count == 1


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback. Yields its address and the workers' processes."""
    host, file = ["--host", "127.0.0.1"], tmp_path / "at.json"
    with dask("scheduler", *host, "--port", "0", "--scheduler-file", file):
        address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
        worker = ["worker", address, *host, "--nthreads", "1"]
        worker += ["--local-directory", tmp_path / "scratch"]
        with dask(*worker) as one, dask(*worker, "--no-nanny") as other:
            yield address, [one, other]


@pytest.mark.parametrize("name", BOTH)
def test_a_cluster_that_loses_a_worker_gives_the_same_scores(name, cluster, undisturbed, tmp_path):
    expected, (address, (_, doomed)), out = undisturbed(name), cluster, tmp_path / "out"
    line = command_line(name, *OPTIONS[name], "--scheduler", address, "--out", out)
    with started(line, ZOO_CACHE=str(tmp_path / "cache")) as command:
        until(lambda: len(list((tmp_path / "scratch").rglob("zoo-*/0"))) == 2)
        for samples in (tmp_path / "cache").rglob("samples.f32"):
            samples.unlink()  # so the workers can only be reading their own copies
        until(lambda: any(out.rglob("builders*.run.json")) or any(out.rglob("*.search.json")))
        children = until(lambda: workers_of(doomed))
        assert not workers_of(command)
        doomed.kill()
        assert command.wait(300) == 0, command.stderr.read()
    assert story(out) == expected
    until(lambda: all(map(is_gone, children)), 10)
    until(lambda: len(list((tmp_path / "scratch").rglob("zoo-*/0"))) <= 1, 10)


@slow
def test_a_killed_command_frees_the_cluster(cluster, tmp_path):
    address, dask_workers = cluster
    options = [*OPTIONS["compare"], "--epochs", 10**5, "--scheduler", address, "--out", tmp_path]
    with started(command_line("compare", *options)) as command:
        next(line for line in command.stderr if "to train" in line)
        until(lambda: all(map(workers_of, dask_workers)))
    until(lambda: not any(map(workers_of, dask_workers)), 30)
    until(lambda: not any((tmp_path / "scratch").rglob("zoo-*")), 10)
    assert "no Dask scheduler" in refusal("compare", *DATA, "--scheduler", "pigeon://x")


def test_files_from_a_newer_release_are_refused_by_name(tmp_path):
    for name, read in {
        "a.run.json": read_record,
        "a.search.json": Journal.read,
        "a.json": Architecture.read,
    }.items():
        (tmp_path / name).write_text('{"format": 99}')
        with pytest.raises(UserError, match=f"{name} has format 99"):
            read(tmp_path / name)
    np.savez(tmp_path / "a.npz", "[99]")
    with pytest.raises(UserError, match=r"a\.npz has format 99"):
        Checkpoint.read(tmp_path / "a.npz")


def test_a_model_that_names_a_function_to_call_is_refused(tmp_path):
    zoo.create_model(TINY, (8, 2), 2).save(tmp_path / "good.keras")
    call = {"module": "os", "class_name": "mkdir", "config": {"path": str(tmp_path / "ran")}}
    with zipfile.ZipFile(tmp_path / "good.keras") as old:
        members = {name: old.read(name) for name in old.namelist()}
    config = json.loads(members["config.json"])
    config["config"]["layers"][1] |= call
    with zipfile.ZipFile(tmp_path / "bad.keras", "w") as new:
        for name, content in (members | {"config.json": json.dumps(config)}).items():
            new.writestr(name, content)
    (tmp_path / "bad.h5").write_bytes(pickle.dumps(print))
    for name in ("bad.keras", "bad.h5"):
        with pytest.raises(UserError, match=name):
            zoo.load_model(tmp_path / name)
    assert not (tmp_path / "ran").exists()
