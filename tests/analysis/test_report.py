import html
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.random_tables import MIXED_SCHEMA, mixed

HOSTILE = [
    "<script>console.error('ran')</script>",
    '"><img src=http://127.0.0.1:9/x onerror=console.error(1)>',
    "</title></svg></style><marquee>",
    "{{ 7 * 7 }}&amp;",
]


def write_hostile_report(dissim):
    frame = mixed(40).assign(name=[f"{HOSTILE[at % 4]}{at}" for at in range(40)], c0=HOSTILE * 10)
    frame = frame.rename(columns={"x1": f"x{HOSTILE[1]}"}).assign(**{HOSTILE[2]: 1})
    schema = MIXED_SCHEMA | {"id": "name", "checks": [{"duplicates": {"within": 1}}, "drift"]}
    dissim(
        "report",
        dissim.write("<marquee>.csv", frame),
        "-s",
        dissim.write("s.yaml", schema),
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
