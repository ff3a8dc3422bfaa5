"""The manual's examples run, and its links lead somewhere."""

import re

import exports
import pytest
from commands import ROOT
from manual import follow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text("utf-8")], ids=lambda page: page.stem
)
def test_the_examples_run(page, tmp_path):
    table = exports.table(rate=30)
    table.drop(columns="time").to_csv(tmp_path / "wrist.csv.gz", index=False)
    exports.save(tmp_path / "my-recordings" / "all.csv", table)
    assert follow(page, tmp_path)


def test_every_link_within_the_project_has_its_target():
    for page in [*PAGES, ROOT / "results" / "README.md"]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in anchors, (page.name, path, anchor)
