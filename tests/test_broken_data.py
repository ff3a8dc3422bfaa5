"""A user's own file that is broken, ambiguous or too large gets a refusal that names the cause."""

import gzip

import exports
import numpy as np
import pandas as pd
import pytest
from commands import refusal
from exports import CLEAN, TABLE, edited, saved
from zoo.datasets import UserError, load
from zoo.datasets.own import files


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("\nS2,1.0,walk,", "\nS2,1.0,walk,oops"), r"line 652: 'oops.*'acc_x'"),
        (CLEAN.replace("\nS2,1.0,walk,", "\nS2,1.0,"), "line 652: it has 5 values, not 6"),
        (CLEAN.replace("\nS1,0.0,walk,", "\nS1,0.0,"), "line 2: it has 5 values, not 6"),
        (CLEAN.replace("\nS2,1.0,walk,", '\nS2,1.0,"walk,'), "line 652: a quote is not closed"),
        (CLEAN.replace("\nS2,1.0,", "\n,1.0,"), "line 652: its 'subject' is empty"),
        (CLEAN[:-20], "line 1801: it has 4 values"),
        (CLEAN.partition("\n")[2], "no header.*--columns"),
        (CLEAN.replace("acc_y", "acc_x"), "two columns named 'acc_x'"),
        (TABLE.drop(columns="time"), "no time column.*--rate"),
        (TABLE.drop(columns="label"), "no labels.*--label-column"),
        (TABLE.assign(label="walk"), "1 class"),
        (TABLE.assign(activity=TABLE.index // 7), "'label' or 'activity'.*--label-column"),
        (TABLE.assign(time=TABLE.index), "counts in ones.*--rate"),
        (TABLE.assign(time=0), "never changes"),
        (TABLE.sample(frac=1, random_state=0), "back and forth"),
        (TABLE.assign(kind=["acc", "gyro"] * 900), "'kind' keeps changing"),
        (edited("acc_x", lambda x: (1500 + 400 * x).map("{:,.0f}".format)), "line 2.*thousands"),
        (TABLE.to_csv(index=False, header=[*"abcdef"]).replace(",f\n", "\n", 1), "no header of 6"),
        (bytes(range(256)) * 9, "not text|no separator"),
        ("", "no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_broken_or_ambiguous_file_is_named_with_its_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=rf"data\.csv.*({message})"):
        load(saved(tmp_path, content)).describe()


def test_files_with_other_channels_are_refused(tmp_path):
    saved(tmp_path, CLEAN)
    saved(tmp_path, TABLE.drop(columns="acc_y"), "other.csv")
    with pytest.raises(UserError, match=r"other\.csv: no channel 'acc_y'"):
        load(tmp_path)


def test_too_much_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    assert "limit of 4 GB" in refusal("datasets", tmp_path / "big.csv")
    with pytest.raises(UserError, match="over the limit"):
        load(TABLE.assign(time=TABLE.time * 1000), time_unit="s", rate=100_000)


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.integers(1, 4)):
        at = rng.integers(min(len(content), rng.choice([100, len(content)])) + 1)
        junk = [b"", b'"', b",", b"\n", b";", b"\0", b"1e99", b"-", b"inf", b"\r", rng.bytes(3)]
        cut = rng.choice([0, 1, 5, 40, len(content)], p=[0.3, 0.3, 0.2, 0.15, 0.05])
        content[at : at + cut] = junk[rng.integers(len(junk))]
    return bytes(content)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_file_loads_or_gets_a_clear_error(tmp_path, seed):
    rng, rows = np.random.default_rng(seed), exports.table(seconds=9, rate=10)
    rows.to_parquet(tmp_path / "a.parquet")
    np.savez_compressed(tmp_path / "a.npz", x=rng.random((30, 4, 2)), y=np.arange(30) % 2)
    dated = rows.assign(time=pd.to_datetime(rows.time, unit="s"))
    originals = [
        ("a.csv", rows.to_csv(index=False).encode()),
        ("a.csv", rows.to_csv(sep=";", decimal=",", quoting=2).encode("utf-8-sig")),
        ("a.tsv", dated.to_csv(index=False, sep="\t").encode()),
        ("a.csv.gz", gzip.compress(rows.to_csv().encode(), mtime=0)),
        *((name, (tmp_path / name).read_bytes()) for name in ("a.parquet", "a.npz")),
    ]
    outcomes = set()
    for name, content in originals * 8:
        try:
            x = load(saved(tmp_path, damaged(content, rng), name)).split().train.x
            outcomes.add(bool(np.isfinite(x).all()))
        except UserError as error:
            outcomes.add("refused")
            assert len(str(error).splitlines()) <= 2
    assert outcomes == {True, "refused"}
