"""Long and transposed tables give what their wide form gives."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from dissim_cli import InputError, assign, check, cluster, fit, matrix, report
from dissim_cli.attributes.field import Field
from dissim_cli.attributes.numbers import read_numbers, read_sparse
from dissim_cli.attributes.types.numeric import Numeric
from dissim_cli.schema.model import load_schema
from dissim_cli.schema.reading import read_table
from tests.strategies import tables

LONG = {"id": "site", "long": {"column": "species", "value": "count"}}
COUNTS = {"measure": "bray_curtis", "columns": {"*": "numeric"}}
HEADER = "site,species,count\n"


def long(**options):
    return {"id": "site", "long": LONG["long"] | options}


def melted(frame):
    return frame.rename_axis(index="site", columns="species").stack().rename("count").reset_index()


def condensed(dissim, text, schema):
    return matrix(dissim.write("data.csv", text), schema, layout="condensed").values


@settings(max_examples=25)
@given(tables())
def test_the_three_shapes_give_one_matrix(dissim, drawn):
    frame, schema, _ = drawn
    frame.index = pd.Index([f"s{at}" for at in range(len(frame))], name="site")
    frame = frame.astype(object)
    lines = melted(frame).dropna()
    frame = frame.loc[lines["site"].unique()]  # a row with no cell has no line
    expected = matrix(frame, schema, undefined="nan").values
    frame.T.to_csv("transposed.csv")
    lines.to_csv("long.csv", index=False)
    for source, shape in (
        ("transposed.csv", {"transpose": True}),
        (frame.T, {"transpose": True}),
        ("long.csv", long(unlisted="missing")),
        (lines, long(unlisted="missing")),
    ):
        found = matrix(source, schema | shape, undefined="nan")
        assert found.ids == list(frame.index)
        assert_array_equal(found.values, expected)


counts = st.lists(
    st.lists(st.sampled_from([0, 0, 1, 2, 7.5]), min_size=4, max_size=4).filter(any),
    min_size=2,
    max_size=4,
).map(lambda rows: pd.DataFrame(rows, columns=list("abcd")))


@settings(max_examples=25)
@given(counts, counts)
def test_two_long_tables_meet_on_the_union_of_their_columns(first, second):
    x, y = first.to_numpy()[:, None], second.to_numpy()[None]
    expected = abs(x - y).sum(axis=2) / (x + y).sum(axis=2)
    data, reference = (melted(frame).query("count > 0") for frame in (first, second))
    assert_allclose(matrix(data, COUNTS | LONG, against=reference).values, expected)
    fitted = pickle.loads(pickle.dumps(fit(reference, COUNTS | LONG)))
    assert_allclose(fitted.matrix(data).values, expected)


def test_shares_of_two_long_tables():
    data = pd.DataFrame({"site": "a", "species": ["oak", "ash"], "count": [1, 3]})
    reference = pd.DataFrame({"site": "b", "species": ["elm", "oak"], "count": [1, 1]})
    schema = LONG | {"columns": {"trees": {"type": "shares", "columns": "*"}}}
    assert matrix(data, schema, against=reference).values.tolist() == [[0.75]]
    assert fit(reference, schema).matrix(data).values.tolist() == [[0.75]]


def test_shares_of_a_long_table_that_lacks_a_part():
    counts = pd.DataFrame({"oak": [9, 8, 7, 0, 0], "ash": [1, 2, 3, 1, 1], "elm": [0, 0, 0, 9, 8]})
    lines = melted(counts).query("count > 0")
    new = pd.DataFrame({"site": ["a"], "species": "oak", "count": 5})
    schema = LONG | {"columns": {"trees": {"type": "shares", "columns": "*"}}}
    found = assign(new, cluster(lines, schema, 2, model=True).attrs["model"])
    assert found.iloc[0].tolist() == ["a", 1, "1", pytest.approx(0.2)]
    assert check(lines, schema | {"checks": ["duplicates"]}, lines, holdout=new).passed


def test_the_second_table_of_a_report_adds_no_columns_to_its_clusters():
    lines = melted(pd.DataFrame({"oak": [9, 8, 1, 2], "ash": [1, 2, 7, 9]}))
    other = pd.DataFrame({"site": ["a"], "species": "yew", "count": 5})
    schema = LONG | {"columns": {"*": "numeric"}, "checks": ["duplicates"]}
    assert "between the clusters: yew" not in report(lines, schema, 2, against=other)


def write_shapes(name, frame):
    frame.to_csv(f"wide/{name}")
    frame.T.to_csv(f"transposed/{name}")
    melted(frame).query("count != 0").to_csv(f"long/{name}", index=False)


COMMANDS = [
    "compute a.csv -s s.yaml -o -",
    "compute a.csv -s s.yaml -o - --against b.csv",
    "compute a.csv -s s.yaml -o - --between columns",
    "compute a.csv -s s.yaml -o - --presence --measure jaccard",
    "neighbors a.csv -s s.yaml -k 2 --against b.csv -o -",
    "explain a.csv -s s.yaml a1 a2",
    "check a.csv -s s.yaml --against b.csv --holdout c.csv",
    "cluster a.csv -s s.yaml -k 2 -o -",
    "embed a.csv -s s.yaml -o -",
    "match a.csv -s s.yaml --against b.csv -o -",
    "permanova a.csv -s s.yaml --metadata ../sites.csv --group soil --permutations 19",
    "describe a.csv -s s.yaml",
    "cluster a.csv -s s.yaml -k 2 -o - --model model.json",
    "assign b.csv --model model.json -o -",
    "compute a.csv -s s.yaml -o own.npy -q",
    "compute a.csv -s s.yaml -o other.csv -q --measure euclidean",
    "mantel own.npy other.csv --permutations 19",
    "report a.csv -s s.yaml -k 2 -o - -q --against b.csv",
]


def test_every_command_takes_every_shape(dissim, monkeypatch):
    shapes = {"wide": {"id": "site"}, "transposed": {"transpose": True}, "long": LONG}
    for shape, keys in shapes.items():
        (dissim.folder / shape).mkdir()
        dissim.write(f"{shape}/s.yaml", COUNTS | keys | {"checks": ["duplicates"]})
    dissim.write("sites.csv", "site,soil\n" + "".join(f"a{at},{at % 2}\n" for at in range(12)))
    rng = np.random.default_rng(0)
    for name, lacking in (("a", ["yew"]), ("b", ["fir", "yew"]), ("c", [])):
        values = rng.integers(0, 9, (12, 5)) + (np.arange(12) == 0)[:, None]
        index = pd.Index([f"{name}{at}" for at in range(12)], name="site")
        frame = pd.DataFrame(values, index, ["oak", "ash", "elm", "fir", "yew"])
        frame[lacking] = 0
        write_shapes(f"{name}.csv", frame if name == "c" else frame.drop(columns="yew"))
        if name == "c":  # a species of its own, which only long tables can bring
            frame.drop(columns="yew").to_csv("wide/c.csv")
            frame.drop(columns="yew").T.to_csv("transposed/c.csv")
    for command in COMMANDS:
        said = set()
        for shape in shapes:
            monkeypatch.chdir(dissim.folder / shape)
            said.add(re.sub("[0-9a-f]{12,}", "DIGEST", dissim(*command.split()).stdout))
        assert len(said) == 1, command


def test_a_model_reads_a_long_table_that_lacks_columns(dissim):
    lines = [
        f"s{at},{species},{count}\n"
        for at in range(20)
        for species, count in (("kind", "ab"[at % 2]), (["oak", "elm"][at % 2], 1 + at % 3))
    ]
    schema = LONG | {"columns": {"kind": "nominal", "*": "numeric"}}
    dissim.on(HEADER + "".join(lines), schema, "delta fit", "--target", "kind", "-o", "m.json")
    dissim.write("new.csv", HEADER + "n1,elm,2\n")
    found = dissim("delta", "predict", "new.csv", "--model", "m.json", "-o", "-").stdout
    assert found.splitlines()[1].startswith("n1,b,")


@pytest.mark.parametrize(("repeats", "expected"), [("sum", 1 / 3), ("mean", 0)])
def test_repeats_are_merged_without_their_missing_values(dissim, repeats, expected):
    text = HEADER + "s1,a,1\ns2,a,2\ns1,a,3\ns1,a,-9\n"
    found = condensed(dissim, text, COUNTS | long(repeats=repeats) | {"missing": [-9]})
    assert_allclose(found, [expected])


@pytest.mark.parametrize(
    ("values", "entry"),
    [
        (["yes", "yes", "yes", "no"], "asymmetric_binary"),
        (["x", "x", "x", "x"], "asymmetric_binary"),
        (["1", "1", "1", "0"], "asymmetric_binary"),
        (["4", "2,5", "1", "0"], {"type": "asymmetric_binary", "above": 0}),
    ],
)
def test_what_is_not_listed_is_absent(dissim, values, entry):
    cells = ["s1;a", "s1;b", "s2;a", "s3;b"]
    text = "site;species;count\n" + "".join(
        f"{c};{v}\n" for c, v in zip(cells, values, strict=True)
    )
    found = condensed(dissim, text, LONG | {"measure": "jaccard", "columns": {"*": entry}})
    assert found.tolist() == [0.5, 0.5 if values[3] == "x" else 1, 1]


def test_presences(dissim):
    text = "site,species\nb1,tea\nb1,milk\nb2,tea\nb3,jam\nb3,jam\n"
    schema = {"id": "site", "measure": "jaccard", "columns": {"*": "asymmetric_binary"}}
    found = condensed(dissim, text, schema | {"long": {"column": "species", "repeats": "mean"}})
    assert found.tolist() == [0.5, 1, 1]


def test_a_long_tables_numbers_stay_sparse(dissim):
    text = HEADER + "s1,a,$1.5\ns2,b,NA\ns3,a,$4\n"
    table = read_table(dissim.write("data.csv", text), load_schema(COUNTS | LONG))
    field = Field(["b", "a"], Numeric(strip="$"), table, [1, 0])
    cells = read_sparse(field)
    assert (cells.starts.tolist(), cells.rows.tolist()) == ([0, 1, 3], [1, 0, 2])
    assert_array_equal(cells.values, [np.nan, 1.5, 4])
    assert_array_equal(read_numbers(field), [[0, np.nan, 0], [1.5, 0, 4]])


def test_names_that_differ_by_case(dissim):
    text = HEADER + "s1,Oak,1\ns2,oak,1\n"
    assert condensed(dissim, text, COUNTS | long(match="loose")).tolist() == [0]
    assert condensed(dissim, text, COUNTS | long(match="exact")).tolist() == [1]


@pytest.mark.parametrize(
    ("text", "keys", "words"),
    [
        (
            "s1,a,1\ns2,a,2\ns1,a,3\n",
            LONG,
            '(?s)line 4: "a" of "s1" is also .* line 2.*repeats: sum',
        ),
        ("s1,a,1\n,b,2\n", LONG, 'line 3, column "site": the cell is empty'),
        ("s1,a,1\ns2,b,1\ns2,a,few\n", LONG, 'line 4, column "count": "few" is not a number'),
        ("s1,a,1\ns2,b,1\ns2,a,-2\n", LONG, 'line 4, column "a": "-2" is negative'),
        ("s1,Oak,1\ns2,oak,1\n", LONG, "(?s)line 3.*only by case.*match: loose"),
        ("s1,a,1\nS1,b,1\n", LONG, 'line 3, column "site": "S1" and "s1" differ only by case'),
        ("s1,a,1\ns2,a,2\nTotal,,3\n", LONG, "footer_rows: 1"),
        ("s1,a,1\n", long(value="n"), 'no column "n"'),
        ("s1,a,1\n", {"long": LONG["long"]}, "`long` needs `id`"),
        ("s1,a,1\n", LONG | {"transpose": True}, "either `long` or transposed"),
        ("s1,a,1\n", long(value="site"), "different columns"),
        (
            "s1,a,p\ns1,a,q\ns2,a,p\n",
            long(repeats="sum") | {"measure": "gower", "columns": {"*": "nominal"}},
            "merges only numbers",
        ),
    ],
)
def test_refusals_of_long_tables(dissim, text, keys, words):
    with pytest.raises(InputError, match=words):
        condensed(dissim, HEADER + text, COUNTS | keys)


BIOM = "# From biom\n#OTU ID\t1\t2\t3\ttaxonomy\no1\t1\t0\t1\tk__A; p__B\no2\t0\t2\t2\tk__B; p__C\no3\t3\t1\t0\tk__B; p__C\n"


def test_samples_in_columns(dissim):
    expected = [5 / 7, 5 / 7, 1 / 3]
    assert_allclose(condensed(dissim, BIOM, COUNTS | {"transpose": {"ignore": "tax*"}}), expected)
    frame = pd.DataFrame({"otu": list("abc"), "s1": [1, 0, 3], "s2": [0, 2, 1.0], "s3": [1, 2, 0]})
    frame.to_excel("book.xlsx", index=False)
    frame.to_parquet("a.parquet")
    schema = COUNTS | {"transpose": True}
    for source in (
        frame,
        frame.set_index("otu"),
        frame.to_numpy()[:, 1:],
        "book.xlsx",
        "a.parquet",
    ):
        assert_allclose(matrix(source, schema, layout="condensed").values, expected)
    sample = frame.set_index("otu")["s1"]
    assert_allclose(fit(frame, schema).matrix(sample).values, [[0, 5 / 7, 5 / 7]])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("otu,s1,s2\na,1,2\nb,3,few\n", r'line 3, column "s2" \("b"\): "few" is not a number'),
        ("otu,s1,s2\na,1,2\na,3,4\n", 'line 3: "a" is repeated; it is also on line 2'),
        ("otu,s1,s2\na,1,2\n,3,4\n", "line 3: the row has no name"),
        ("otu,s1,s1\na,1,2\nb,3,4\n", 'the sample "s1" is repeated, in columns 2 and 3'),
        ("otu,s1,s2,Total\na,1,2,3\nb,3,4,7\n", r"transpose: \{ignore: \[Total\]\}"),
        ("otu,s1,s2,lineage\na,1,2,Fungi\nb,3,4,Algae\n", r"transpose: \{ignore: \[lineage\]\}"),
        ("otu\na\nb\n", "no columns of samples"),
    ],
)
def test_refusals_of_transposed_tables(dissim, text, words):
    with pytest.raises(InputError, match=words):
        condensed(dissim, text, COUNTS | {"transpose": True})
