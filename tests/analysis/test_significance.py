import json
import math

import numpy as np
import pandas as pd
import pytest

from dissim_cli import InputError, mantel, matrix, permanova
from tests.conftest import PENGUINS, ROOT, STORED

VEGAN = json.loads((STORED / "r_tests.json").read_text())
SCHEMA = ROOT / "schemas" / "dune.yaml"
DUNE, SITES = ROOT / "sample_data" / "dune.csv", ROOT / "sample_data" / "dune_sites.csv"
STUDIES = {
    "dune": (DUNE, SITES, "Management", "A1"),
    "bci": (STORED / "bci.csv", STORED / "bci_sites.csv", "Habitat", "UTM.EW"),
}
LINE = {"measure": "euclidean", "columns": {"x": "numeric"}}


def near_p(expected, permutations=9999):
    """Two estimates of one p, each from its own permutations."""
    return pytest.approx(expected, abs=4 * math.sqrt(2 * expected / permutations))


def on_a_line(x, groups, **options):
    return permanova(pd.DataFrame({"x": x, "g": list(groups)}), LINE, group="g", **options)


@pytest.mark.parametrize("study", STUDIES)
def test_permanova_equals_vegan(dissim, study):
    (counts, sites, group, _), expected = STUDIES[study], VEGAN[study]
    options = "--metadata", sites, "--group", group, "--permutations", 9999, "--json"
    found = json.loads(dissim("permanova", counts, "-s", SCHEMA, *options).stdout)
    assert [found["f"], found["r2"], found["dispersion"]["f"]] == pytest.approx(
        [expected["f"], expected["r2"], expected["dispersion_f"]], abs=1e-9
    )
    spreads = {entry["name"]: entry["spread"] for entry in found["groups"]}
    assert spreads == pytest.approx(expected["spreads"], abs=1e-9)
    assert found["p"] == near_p(expected["p"])
    assert found["dispersion"]["p"] == near_p(expected["dispersion_p"])

    dissim("compute", counts, "-s", SCHEMA, "-o", "m.bin")
    stored = json.loads(dissim("permanova", "--matrix", "m.bin", *options).stdout)
    same = ("f", "p", "dispersion", "groups", "measure")
    assert [stored[key] for key in same] == [found[key] for key in same]


@pytest.mark.parametrize("study", STUDIES)
def test_mantel_equals_vegan_whatever_the_order_of_the_rows(dissim, study):
    (counts, sites, _, gradient), expected = STUDIES[study], VEGAN[study]
    dissim("compute", counts, "-s", SCHEMA, "-o", "a.npy")
    schema = {"id": "site", "measure": "euclidean", "columns": {gradient: "numeric"}}
    dissim.on(pd.read_csv(sites).sample(frac=1, random_state=0), schema, "compute", "-o", "b.phy")
    found = json.loads(dissim("mantel", "a.npy", "b.phy", "--permutations", 9999, "--json").stdout)
    assert found["r"] == pytest.approx(expected["pearson"], abs=1e-9)
    assert found["p"] == near_p(expected["pearson_p"])
    assert mantel("a.npy", "b.phy", "spearman").r == pytest.approx(expected["spearman"], abs=1e-9)
    assert f"r = {expected['pearson']:.4f}" in dissim("mantel", "a.npy", "b.phy").stdout


def test_random_groupings_are_significant_one_time_in_twenty():
    distances, random = matrix(STUDIES["bci"][0], SCHEMA), np.random.default_rng(0)
    groupings = {f"g{at}": random.permutation(50) % 3 for at in range(500)}
    p = np.array(
        [
            permanova(
                distances,
                group="g",
                metadata=pd.DataFrame({"g": groups}, distances.ids),
                permutations=199,
                seed=seed,
            ).p
            for seed, groups in enumerate(groupings.values())
        ]
    )
    assert 0.03 <= (p < 0.05).mean() <= 0.07


def test_strata_and_pairs_of_groups(dissim):
    found = permanova(
        DUNE, SCHEMA, group="Management", strata="Moisture", metadata=SITES, permutations=9999
    )
    assert (found.f, found.p) == (
        pytest.approx(VEGAN["dune"]["f"]),
        near_p(VEGAN["dune_p_within_moisture"]),
    )
    options = "--metadata", SITES, "--group", "management", "--pairwise"
    assert (found["strata"], found["dispersion"]["f"]) == ("Moisture", found.dispersion.f)
    assert "adjusted p" in dissim("permanova", DUNE, "-s", SCHEMA, *options).stdout


def test_pairs_of_groups_by_hand():
    found = on_a_line([0, 2, 4, 6, 20, 30], "aabbcd", pairwise=True, permutations=2999)
    first, *_, last = found.pairwise
    # Between a and b the sums of squares are 16 and 4, and 1 of the 3 ways to pair is as tight.
    assert (first.a, first.b, first.f, first.r2) == ("a", "b", 8, pytest.approx(0.8))
    assert (first.p, first.p_adjusted) == (pytest.approx(1 / 3, abs=0.03), 1)
    assert (last.a, last.b) == ("c", "d") and math.isnan(last.f) and math.isnan(last.p_adjusted)
    assert math.isnan(found.dispersion.f) and '"c", "d"' in found.notes[0]


def test_groups_of_equal_rows_differ_without_limit():
    found = on_a_line([1] * 4 + [5] * 4, "aaaabbbb")
    assert (found.f, found.r2, found.p) == (math.inf, 1, pytest.approx(2 / 70, abs=0.02))


@pytest.mark.parametrize("declared", ["nominal", "numeric", "ignore", None])
def test_the_group_is_never_compared(declared):
    frame = pd.DataFrame({"x": [0, 2, 4, 6], "g": [10, 10, 9, 9]})
    columns = {"*": "numeric"} | ({"g": declared} if declared else {})
    found = permanova(frame, {"columns": columns}, group="g")
    assert (found.f, [group.name for group in found.groups]) == (pytest.approx(8), ["9", "10"])


def test_rows_with_no_group_are_left_out_and_counted(dissim):
    done = dissim("permanova", *PENGUINS, "--group", "sex", "--json")
    assert json.loads(done.stdout)["rows"] == 333
    assert 'left out 11 rows with no "sex"' in done.stderr


@pytest.mark.parametrize(
    ("x", "groups", "options", "message"),
    [
        ([1, 2, 3], "aaa", {}, 'only the group "a"'),
        ([1, 2, 3], "abc", {}, "a group of its own"),
        ([1, 1, 1], "aab", {}, "the rows are all equal"),
        ([1, 2, 3], "aAb", {}, "differ only by case"),
        ([1, 2, np.nan], "aab", {}, 'between "0" and "2" is undefined'),
        ([1, 2, 3], "aab", {"strata": "g"}, "permuting within each changes nothing"),
        ([1, 2, 3], "aab", {"permutations": 0}, "from 1 to 1,000,000"),
        ([1, 2, 3], "aab", {"strata": "block"}, 'no column "block"'),
    ],
)
def test_a_design_that_cannot_be_tested(x, groups, options, message):
    with pytest.raises(InputError, match=message):
        on_a_line(x, groups, **options)


def square(values, ids):
    return pd.DataFrame(np.abs(np.subtract.outer(values, values)), list(ids), list(ids))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (square([1, 2, 4], "abx"), 'second matrix: it lacks 1 ID of the first matrix: "c"'),
        (square([1, 2, 4, 8], "abcd"), 'first matrix: it lacks 1 ID of the second matrix: "d"'),
        (square([1, 1, 1], "abc"), "every pair has the same value"),
        (square([1, np.nan, 3], "cba"), 'between "a" and "b" is undefined'),
    ],
)
def test_matrices_that_cannot_be_correlated(other, message):
    with pytest.raises(InputError, match=message):
        mantel(square([1, 2, 4], "abc"), other)


def test_a_similarity_agrees_with_its_dissimilarity_and_cannot_be_partitioned():
    similar = matrix(DUNE, SCHEMA, similarity=True)
    assert mantel(similar, matrix(DUNE, SCHEMA, layout="pairs")).r == pytest.approx(1)
    with pytest.raises(InputError, match="holds similarities"):
        permanova(similar, group="Use", metadata=SITES)
