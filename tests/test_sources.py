"""Downloads, archives and the cache."""

import hashlib
import json
import random
from dataclasses import replace

import archives
import pytest
from archives import member, unpacked, zipped
from commands import refusal, run
from zoo.datasets import UserError, load
from zoo.datasets.cache import corpus_of
from zoo.datasets.catalog import find
from zoo.datasets.download import Remote


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def published_at(server, content, *names):
    checksum = hashlib.sha256(content).hexdigest()
    return replace(
        find("opportunity"), origin=tuple(Remote(server.url(n), checksum) for n in names)
    )


def test_every_packing_gives_the_same_data(opportunity_files, opportunity_zip, server, tmp_path):
    packed = opportunity_zip.read_bytes()
    server.files["get?id=1"] = nested = zipped({"a/outer.zip": zipped({"inner.zip": packed})})
    (tmp_path / "nested.zip").write_bytes(nested)
    sources = [
        opportunity_zip,
        tmp_path / "nested.zip",
        unpacked(opportunity_files, tmp_path / "unpacked"),
        unpacked({"download.zip": packed}, tmp_path / "holding a zip"),
        unpacked(opportunity_files | {"download.zip": packed}, tmp_path / "both"),
        server.url("get?id=1"),
    ]
    assert len({load("opportunity", source=source).corpus.version for source in sources}) == 1


def test_an_archive_is_fetched_and_parsed_once(cache, opportunity_zip, server):
    server.files["a.zip"] = content = opportunity_zip.read_bytes()
    spec = published_at(server, content, "a.zip")
    version = corpus_of(spec, None).version
    assert corpus_of(replace(spec, read=None), None).version == version
    assert (
        corpus_of(replace(find("opportunity-locomotion"), origin=spec.origin), None).version
        != version
    )
    assert server.offsets == [0]


def test_an_edited_source_is_parsed_again(opportunity_files, tmp_path):
    source = unpacked(opportunity_files, tmp_path)
    before = load("opportunity", source=source).corpus.version
    (source / member("S1-ADL1")).write_bytes(opportunity_files[member("S1-ADL2")])
    assert load("opportunity", source=source).corpus.version != before


def test_the_next_address_is_tried(cache, opportunity_zip, server):
    server.files["old.zip"] = content = opportunity_zip.read_bytes()
    assert (
        corpus_of(published_at(server, content, "new.zip", "old.zip"), None).lengths.sum() == 4800
    )


def test_a_broken_download_resumes_at_once_and_in_a_later_command(cache, opportunity_zip, server):
    server.files["a.zip"] = content = opportunity_zip.read_bytes()
    server.limits += [2**17, 2**17, 0]
    spec = published_at(server, content, "a.zip")
    with pytest.raises(UserError, match="truncated after 262,144 bytes"):
        corpus_of(spec, None)
    assert corpus_of(spec, None).lengths.sum() == 4800
    assert server.offsets == [0, 2**17, 2**18, 2**18]


def test_a_wrong_checksum_is_refused_and_leaves_nothing(cache, opportunity_zip, server):
    server.files["a.zip"] = opportunity_zip.read_bytes()
    with pytest.raises(UserError, match="SHA-256 differs"):
        corpus_of(published_at(server, b"something else", "a.zip"), None)
    assert files_in(cache) == []


def test_a_failed_download_says_what_to_fetch_and_how_to_pass_it(cache, server):
    message = refusal("datasets", "uci-har", "--source", server.url("gone.zip"))
    assert all(part in message for part in ("404", server.url("gone.zip"), "--source FILE"))


@pytest.mark.parametrize("by_url", [False, True])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda good: good[: len(good) // 2], "truncated"),
        (lambda good: b"<html>Sign in</html>", "not a zip"),
        (lambda good: zipped(archives.unimib_shar([1])), "wrong archive"),
        (lambda good: zipped({"inner.zip": good[:-100]}), "inner.zip"),
        (lambda good: good[:900_000] + bytes(64) + good[900_064:], "damaged"),
    ],
)
def test_a_bad_archive_is_named_and_leaves_nothing(
    cache, opportunity_zip, server, tmp_path, spoil, cause, by_url
):
    server.files["bad.zip"] = content = spoil(opportunity_zip.read_bytes())
    (tmp_path / "bad.zip").write_bytes(content)
    with pytest.raises(UserError, match=r"bad\.zip") as error:
        load("opportunity", source=server.url("bad.zip") if by_url else tmp_path / "bad.zip")
    assert cause in str(error.value)
    assert files_in(cache) == []


def test_two_different_copies_are_not_guessed_between(opportunity_files, tmp_path):
    first, second = (opportunity_files[member(run)] for run in ("S1-ADL1", "S1-ADL2"))
    with pytest.raises(UserError, match="which differ"):
        load(
            "opportunity",
            source=unpacked({"a/S1-ADL1.dat": first, "b/S1-ADL1.dat": second}, tmp_path),
        )


@pytest.mark.parametrize("seed", range(40))
def test_random_damage_gives_the_same_data_or_a_clear_error(tmp_path, seed):
    content = zipped(archives.unimib_shar([1]))
    (tmp_path / "good.zip").write_bytes(content)
    rng, damaged = random.Random(seed), bytearray(content)
    for _ in range(2):  # mostly in the zip's directory, at its end
        damaged[-1 - min(int(rng.expovariate(1 / 150)), len(content) - 1)] = rng.randrange(256)
    (tmp_path / "bad.zip").write_bytes(damaged)
    try:
        version = load("unimib-shar", source=tmp_path / "bad.zip").corpus.version
    except UserError as error:
        assert "bad.zip" in str(error)
    else:
        assert version == load("unimib-shar", source=tmp_path / "good.zip").corpus.version


def test_the_command_lists_and_describes():
    assert "opportunity-locomotion" in run("datasets").stdout
    assert "244,102 at 50 Hz" in run("datasets", "watch").stdout
    facts = json.loads(run("datasets", "watch", "--format", "json").stdout)
    assert [len(facts[name]) for name in ("channels", "classes", "subjects")] == [6, 7, 10]
    assert (facts["rate_hz"], facts["window"]) == (50, 100)
    assert facts["windows"] == {"train": 2880, "validation": 1009, "test": 788}
