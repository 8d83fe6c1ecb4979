import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from dissim_cli import InputError, report
from tests.analysis.test_clusters import three_groups, with_a_thin_row
from tests.random_tables import MIXED_SCHEMA, mixed

HOSTILE = [
    "<script>console.error('ran')</script>",
    '"><img src=http://127.0.0.1:9/x onerror=console.error(1)>',
    "</title></svg></style><marquee>",
    "{{ 7 * 7 }}&amp;",
]


def write_hostile_report(dissim):
    frame = mixed(40).assign(name=[f"{HOSTILE[at % 4]}{at}" for at in range(40)], c0=HOSTILE * 10)
    frame = frame.rename(columns={"x1": f"x{HOSTILE[1]}"}).assign(
        **{HOSTILE[2]: 1}, c9=sorted(HOSTILE * 10)
    )
    schema = MIXED_SCHEMA | {"id": "name", "checks": [{"duplicates": {"within": 1}}, "drift"]}
    dissim(
        "report",
        dissim.write("<marquee>.csv", frame),
        "-s",
        dissim.write("s.yaml", schema),
        *("--title", HOSTILE[2], "--outcome", "c9"),
        "-o",
        "r.html",
    )
    return dissim.folder / "r.html"


def test_has_every_part_and_repeats_itself(dissim):
    page = write_hostile_report(dissim).read_text()
    headings = [
        "Checks",
        "Clusters",
        "Map",
        "Heat map",
        "Histogram",
        "Closest pairs",
        "Most isolated",
        "Columns",
    ]
    assert all(f"<h2>{heading}" in page for heading in headings)
    assert all(words in page for words in ("FAIL", "not evaluated"))
    assert "sample" not in page
    assert not re.search("<(script|marquee|img src=h)", page)
    assert write_hostile_report(dissim).read_text() == page


def words_of(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page.split("<body>")[1])).split())


def customers():
    """80 with no internet, of whom 10% leave, and 120 with it, of whom half do."""
    rows = np.arange(200)
    is_offline = rows < 80
    frame = pd.DataFrame({"internet": np.where(is_offline, "No", "Yes")})
    for extra in ("backup", "support", "tv", "films"):
        frame[extra] = np.where(is_offline, "No internet", "Included")
    return frame.assign(
        charge=np.where(is_offline, 20, 70) + rows % 4,
        height=160 + rows % 5,
        churn=np.where(rows % np.where(is_offline, 10, 2) == 0, "Yes", "No"),
    )


def test_leads_with_what_was_found():
    page = report(customers(), k=2, title="Our segments", outcome="churn")
    words = words_of(page)
    assert words.startswith("Our segments")
    assert "The rows fall into 2 clusters that are well apart" in words
    assert (
        "churn = Yes is commonest in cluster 1 (internet, high charge), at 50%. "
        "It is 34% overall, and 10% in cluster 2."
    ) in words
    assert "no internet, low charge" in words
    parts = ["Clusters", "churn = Yes, by cluster", "What sets", "Diagnostics", "Heat map"]
    assert sorted(parts, key=lambda part: page.index(f"<h2>{part}")) == parts

    table = words[words.index("What sets") : words.index("Diagnostics")]
    assert "internet = Yes (likewise 4 more columns) 100% 0% 60%" in table
    assert "charge 71.5 21.5 51.5" in table
    assert "differs little between the clusters: height." in table
    assert not any(name in table for name in ("backup", "churn"))


def test_an_outcome_may_be_a_number_or_many_labels():
    frame = customers()
    assert "charge is highest in cluster 1 (internet), with a mean of 71.5" in words_of(
        report(frame.drop(columns="churn"), k=2, outcome="charge")
    )
    page = report(
        frame.drop(columns="churn").assign(charge=frame["charge"] + 2000), k=2, outcome="charge"
    )
    # The means are 20 above and 30 below that of all rows, where their bars start.
    assert re.findall(r"margin-left: (.*?)%; width: (.*?)%", page)[:2] == [
        ("60.0", "40.0"),
        ("0.0", "60.0"),
    ]
    frame["region"] = [f"r{row % 10}" for row in frame.index]
    words = words_of(report(frame.drop(columns="churn"), k=2, outcome="region"))
    assert "region does not clearly differ" in words
    assert "3 others" in words
    with pytest.raises(InputError, match='"chrun"'):
        report(frame, k=2, outcome="chrun")


@pytest.mark.parametrize(
    ("shape", "method"), [((200, 2), "pam"), ((25, 4), "pam"), ((99, 1), "single")]
)
def test_noise_earns_no_claim(shape, method):
    words = words_of(report(np.random.default_rng(0).random(shape), method=method))
    assert "for convenience only" in words
    assert "fall into" not in words


def test_the_outcome_and_the_method_do_not_change_the_checks():
    frame, _ = three_groups(30)
    twice = pd.concat([frame.assign(c9="a"), frame.assign(c9="b")], ignore_index=True)
    page = report(
        twice, MIXED_SCHEMA | {"checks": ["duplicates"]}, 3, outcome="c9", method="kmeans"
    )
    assert "Every check passed" in words_of(page)
    assert "the method kmeans" in page


def test_a_warning_is_no_failure():
    words = words_of(
        report(mixed(20), MIXED_SCHEMA | {"checks": [{"missing": {"max": 0, "level": "warn"}}]}, 2)
    )
    assert "1 of 1 check gave a warning: missing." in words
    assert "FAIL" not in words


def test_a_thin_row_is_named_and_spoils_nothing():
    words = words_of(report(with_a_thin_row()[0], MIXED_SCHEMA, 3))
    assert all(
        part in words for part in ("3 clusters that are well apart", "101 rows", "1 thin row")
    )


def test_a_stored_matrix_with_an_outcome_in_its_metadata(dissim):
    frame, groups = three_groups(30)
    dissim.on(frame, MIXED_SCHEMA, "compute", "-o", "m.npy")
    dissim.write("about.csv", pd.DataFrame({"id": range(1, 31), "sick": groups == 2}))
    dissim(
        "report",
        "--matrix",
        "m.npy",
        "--metadata",
        "about.csv",
        "--outcome",
        "sick",
        "-o",
        "r.html",
    )
    words = words_of((dissim.folder / "r.html").read_text())
    assert "sick = true is commonest in cluster 3, at 100%" in words
    assert "not tested against chance" in words


def test_shares_of_the_dissimilarity(dissim):
    # Each pair differs in c; x adds 1/2, 1 and 1/2.
    dissim.on("x,c\n0,p\n1,q\n2,r\n", "columns: {x: numeric, c: nominal}", "report", "-o", "r.html")
    assert re.findall(r"</i>(\d+%)</td>", (dissim.folder / "r.html").read_text()) == ["60%", "40%"]


def test_stays_small_and_says_where_it_sampled(dissim):
    dissim.on(mixed(3000), MIXED_SCHEMA, "report", "-k", 3, "-o", "r.html")
    page = (dissim.folder / "r.html").read_text()
    assert len(page) < 10**6
    assert "sample of 1,500 of the 3,000 rows" in page


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser(dissim):
    def visit(page):
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={dissim.folder / 'profile'}",
            "--enable-logging=stderr",
            "--log-net-log=net.json",
        ]
        flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        done = subprocess.run(
            ["chromium", *flags, "--dump-dom", page.as_uri()],
            capture_output=True,
            text=True,
            timeout=120,
            check=True,
        )
        # Chromium's own requests have no initiator, and those of a page from a file have "null".
        events = [
            event.get("params", {})
            for event in json.loads((dissim.folder / "net.json").read_text())["events"]
        ]
        requests = [event["url"] for event in events if event.get("initiator") == "null"]
        return (
            done.stdout,
            [line for line in done.stderr.splitlines() if ":CONSOLE" in line],
            requests,
        )

    # First a page that is not safe, to show that each of the three would be noticed.
    dom, console, requests = visit(dissim.folder / dissim.write("unsafe.html", "".join(HOSTILE)))
    assert ("<marquee>" in dom, bool(console), requests) == (True, True, ["http://127.0.0.1:9/x"])

    dom, console, requests = visit(write_hostile_report(dissim))
    assert (console, requests) == ([], [])
    assert not re.search("<(script|marquee|img src=.?h)", dom)
    assert all(html.escape(label, quote=False) in dom for label in HOSTILE)


def test_only_what_was_examined_is_said_to_differ_little():
    half = np.arange(20) % 2
    frame = pd.DataFrame({"lat": 40 * half, "lon": 0, "meat": 1 + 8 * half, "fruit": 1, "x": 5})
    frame["name"] = np.where(half, "anna", "zoltan")
    columns = {
        "diet": {"type": "shares", "columns": ["meat", "fruit"]},
        "home": {"type": "geo", "lat": "lat", "lon": "lon"},
        "name": "text",
        "x": "numeric",
    }
    page = report(frame, {"columns": columns}, 2)
    assert "it differs little between the clusters: x." in page
    assert "no mean or labels to show here: name." in page
    assert re.search(r"<td>share of meat.*?0\.500.*?0\.900.*?0\.700", page, re.DOTALL)


def test_an_outcome_of_numbers_keeps_its_units_stripped():
    frame = pd.DataFrame({"x": [0] * 6 + [9] * 6, "fee": [f"${fee}" for fee in range(12)]})
    schema = {"columns": {"x": "numeric", "fee": {"type": "numeric", "strip": "$"}}}
    assert "with a mean of 8.5" in report(frame, schema, 2, outcome="fee")


def test_a_second_table_that_no_check_uses_is_noted():
    frame = pd.DataFrame({"x": [0, 1, 8, 9]})
    page = html.unescape(report(frame, {"columns": {"x": "numeric"}}, 2, holdout=frame))
    assert "`holdout` is for the schema's checks, and it lists none" in page
