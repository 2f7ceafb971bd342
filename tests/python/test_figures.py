"""Figures and reports. Whatever a user names a thing, it stays text."""

import csv
import html.parser
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import askbench
from askbench import learners, oracles

NAMES = [
    "<script>x</script> & </svg>",
    "`touch run` \"a\" 'b' @c",
    "=1+1_x^2 {y} 100% \\n $z",
    "[探索] é ~ # | -- Ж",
]

SCENARIO = {
    "name": NAMES[0],
    "trials": 20,
    "horizon": 40,
    "record": 8,
    "oracle": oracles.linear(dimension=2, arms=5),
    "labelers": {"count": 3, "latency": {"exponential": 1}, "timeout": 2},
    "learner": [learners.oful(name=name) for name in NAMES[:3]] + [learners.random(name=NAMES[3])],
    "check": [{"name": NAMES[1], "learner": NAMES[0], "metric": "regret", "at_most": "step / 99"}],
}


def texts(svg):
    return {
        "".join(each.itertext()).strip()
        for each in ElementTree.fromstring(svg).iterfind(".//{*}text")
    }


def lines(svg):
    """Each curve's colour and dashes, by the name in its legend."""
    found = {}
    for group in ElementTree.fromstring(svg).iterfind(".//{*}g[@id]"):
        for name in group.iterfind(".//{*}text") if "_plot_" in group.get("id") else []:
            path = group.find(".//{*}path")
            found["".join(name.itertext()).strip()] = (
                path.get("stroke"),
                path.get("stroke-dasharray"),
            )
    return found


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for key, value in attrs if key.endswith(("src", "href"))]

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.fixture
def results(tmp_path):
    return askbench.run(SCENARIO, tmp_path / "r.h5")


def test_names_stay_text_in_a_figure_and_keep_their_lines(results, askbench, tmp_path):
    askbench("plot", "r.h5", "--metric", "regret", "--x", "time", "--log", "y")
    svg = (tmp_path / "r.svg").read_text()
    assert texts(svg) >= {*NAMES, "time", "regret"}
    unstamped = re.sub("<!-- Written by .*\n", "", svg)
    assert unstamped == results.plot("regret", x="time", log="y")._repr_svg_()
    assert len({dashes for _, dashes in lines(svg).values()}) == 4
    assert lines(results.plot(learners=NAMES[2]).svg) == {NAMES[2]: lines(svg)[NAMES[2]]}
    assert not (tmp_path / "run").exists()
    for ending, start in {"pdf": b"%PDF", "png": b"\x89PNG"}.items():
        askbench("plot", "r.h5", "-o", f"r.{ending}", "--kind", "timeline")
        assert (tmp_path / f"r.{ending}").read_bytes().startswith(start)


def test_the_report_stands_alone_and_has_every_part(results, askbench, tmp_path):
    askbench("report", "r.h5")
    page = Page((tmp_path / "r.html").read_text())
    assert "script" not in page.tags
    assert all(link.startswith("#") for link in page.links)
    assert {
        *NAMES,
        "Labelers",
        "timed out",
        "Paired comparisons",
        "Run times",
        f"{NAMES[1]}: violated",
    } <= set(page.texts)
    assert any(
        text.startswith(f"{NAMES[0]} has the best mean, but no clear lead") for text in page.texts
    )
    assert page.tags.count("svg") == page.tags.count("figcaption") > 3


def test_a_report_does_without_data_that_has_gone(tmp_path):
    (tmp_path / "d.csv").write_text(
        "a,b,c,y\n" + "".join(f"{i % 11 / 4},{i % 7},{i % 3},{i % 2}\n" for i in range(90))
    )
    oracle = oracles.biased_shift(data={"path": tmp_path / "d.csv", "label_column": "y"})
    askbench.run(
        {
            "oracle": oracle,
            "learner": [learners.k_centre()],
            "sweep": {"oracle.along": ["class", "feature"]},
        },
        tmp_path / "r.h5",
    )
    assert {"queried", "first principal component"} <= texts(
        askbench.read(tmp_path / "r.h5").plot(kind="map").svg
    )
    (tmp_path / "d.csv").unlink()
    askbench.read(tmp_path / "r.h5").report(tmp_path / "r.html")
    page = Page((tmp_path / "r.html").read_text())
    assert {"class", "feature"} <= set(page.texts)
    assert any("left out" in text and "d.csv" in text for text in page.texts)


def test_what_cannot_be_drawn_is_refused(results, askbench):
    assert "did you mean" in askbench("plot", "r.h5", "--x", "tiem", status=2).stderr
    assert (
        "nothing to draw"
        in askbench("plot", "r.h5", "--metric", "label_error", "--log", "y", status=2).stderr
    )
    assert ".png" in askbench("plot", "r.h5", "-o", "r.gif", status=2).stderr
    assert "holds results" in askbench("report", "r.h5", "-o", "r.h5", status=2).stderr
    assert (
        "gnuplot-nox" in askbench("report", "r.h5", status=1, env={"PATH": "/nonexistent"}).stderr
    )


def test_no_cell_starts_a_formula(results, askbench):
    for command in (["export"], ["summary", "--format=csv"]):
        rows = list(csv.DictReader(askbench(*command, "r.h5").stdout.splitlines()))
        assert {row["learner"] for row in rows} == {NAMES[0], NAMES[1], "'" + NAMES[2], NAMES[3]}


def test_the_latex_table_compiles(results, askbench, tmp_path):
    table = askbench("summary", "r.h5", "--format", "latex").stdout
    assert r"=1+1\_x\texttt{\char94}2 \{y\} 100\% \texttt{\char92}n \$z & " in table
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    (tmp_path / "t.tex").write_text(
        f"\\documentclass{{article}}\\begin{{document}}\n{table}\\end{{document}}"
    )
    subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"],
        cwd=tmp_path,
        check=True,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
