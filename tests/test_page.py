"""The HTML page in a real browser, and the LaTeX table in a real compiler, where they are found."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from commands import ROOT, run

from zoo.reports.formats import render
from zoo.reports.html import render_page
from zoo.reports.tables import build_tables
from zoo.storage.records import read_record, read_records

ODD = "<b>&_%|=1+1</script><img src=x>"
PROBE = """
const all = (selector) => [...document.querySelectorAll(selector)];
const column = (n) => all("section tbody tr").map((row) => row.cells[n].textContent);
const boxes = () => all(".label").map((label) => label.getBoundingClientRect().toJSON());
const found = { boxes: [boxes()], families: all(".family").length, fronts: all(".front").length };
all("section th")[2].click();
found.params = column(2);
all("select")[0].value = "flops";
all("select")[0].dispatchEvent(new Event("change"));
found.boxes.push(boxes());
all("section tbody tr").find((row) => row.textContent.startsWith("<b>")).click();
found.details = all(".details")[0].textContent;
found.strays = all("b, img").length + performance.getEntriesByType("resource").length;
document.title = JSON.stringify(found);
"""


@pytest.fixture(scope="module")
def tables():
    """Forty crowded networks at two widths each, and an odd name for a model and for a class."""
    base = read_record(next((ROOT / "results" / "uci-har").glob("harnas-s-w1-f0-s0-*")))
    setting = replace(base.setting, classes=(ODD, *base.setting.classes[1:]))
    rng = np.random.default_rng(0)
    records = [
        replace(
            base,
            model=f"network number {number}" if number else ODD,
            width=width,
            setting=setting,
            params=int(rng.integers(5000, 90_000) * width),
            flops=int(rng.integers(10**5, 10**7)),
            confusions={s: np.add(m, rng.random((6, 6)) < 0.1) for s, m in base.confusions.items()},
        )
        for number in range(40)
        for width in (0.5, 1)
    ]
    return build_tables(records)


def overlap(a, b):
    return all(
        a[low] < b[high] and b[low] < a[high]
        for low, high in (("left", "right"), ("top", "bottom"))
    )


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_sorts_plots_and_keeps_text_as_text(tables, tmp_path):
    page = render_page(tables).replace("</body>", f"<script>{PROBE}</script></body>")
    (tmp_path / "page.html").write_text(page, "utf-8")
    line = ["chromium", "--headless", "--disable-gpu", "--disable-background-networking"]
    line += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    line += [f"--user-data-dir={tmp_path}/profile", "--dump-dom", (tmp_path / "page.html").as_uri()]
    dom = subprocess.run(line, capture_output=True, text=True, timeout=120, check=True).stdout
    found = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
    params = [int(text.replace(",", "")) for text in found["params"]]
    assert params == sorted(row.params for row in tables[0].rows)
    assert (found["families"], found["fronts"], found["strays"]) == (40, 1, 0)
    assert found["details"].count(ODD) == 2 and "by step" in found["details"]
    for boxes in found["boxes"]:
        assert len(boxes) > 20
        assert not any(overlap(a, b) for n, a in enumerate(boxes) for b in boxes[:n])


def test_the_page_holds_no_markup_of_users(tables):
    page = render_page(tables)
    assert "<b>" not in page and "<img" not in page and page.count("</script>") == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_table_compiles_with_no_package(tables, tmp_path):
    text = rf"\documentclass{{article}}\begin{{document}}{render(tables, 'latex')}\end{{document}}"
    (tmp_path / "t.tex").write_text(text, "utf-8")
    line = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
    assert subprocess.run(line, cwd=tmp_path, capture_output=True, check=False).returncode == 0


def test_a_marked_table_in_the_readme_above_is_kept_current(tmp_path):
    shutil.copytree(ROOT / "results" / "uci-har", tmp_path / "runs" / "uci-har")
    run("leaderboard", tmp_path / "runs")
    readme = tmp_path / "README.md"
    readme.write_text("Before\n<!-- leaderboard: runs/uci-har -->\nold\n<!-- end -->\nAfter\n")
    assert "README.md is stale" in run("leaderboard", tmp_path / "runs", "--check", status=1).stderr
    run("leaderboard", tmp_path / "runs")
    assert re.fullmatch(
        r"(?s)Before\n<!--.*\| majority .*\(runs/uci.*-->\nAfter\n", readme.read_text()
    )
    run("leaderboard", tmp_path / "runs", "--check")
    readme.write_text("<!-- leaderboard: runs/uci-har; only lstm, majority -->\n<!-- end -->")
    run("leaderboard", tmp_path / "runs")
    names = re.findall(r"^\| (\S+)", readme.read_text("utf-8"), re.MULTILINE)
    best = build_tables(read_records(tmp_path / "runs"))[0].rows[0].model
    assert set(names) == {"model", best, "lstm", "majority"}
    assert "FLOPs" not in readme.read_text("utf-8")
