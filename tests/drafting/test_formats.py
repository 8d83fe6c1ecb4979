"""Files as each field saves them. The values are by hand."""

import pytest
from numpy.testing import assert_allclose

import dissim_cli
from dissim_cli import InputError
from tests.drafting.drafts import draft, drafted_values

BRAY_CURTIS = [5 / 7, 5 / 7, 1 / 3]
SITES = "site,a,b,c\ns1,1,0,3\ns2,0,2,1\ns3,1,2,0\n"
LONG = "site,species,count\ns1,a,1\ns1,c,3\ns2,b,2\ns2,c,1\ns3,a,1\ns3,b,2\n"
GENES = "gene,s1,s2,s3\na,1,0,1\nb,0,2,2\nc,3,1,0\n"
BIOM = "# Constructed from biom file\n#OTU ID\t1\t2\t5{}\n"


@pytest.mark.parametrize(
    "data",
    [
        BIOM.format("") + "o1\t1.0\t0.0\t1.0\no2\t0.0\t2.0\t2.0\no3\t3.0\t1.0\t0.0\n",
        BIOM.format("\ttaxonomy") + "7\t1\t0\t1\tk__A; p__\n8\t0\t2\t2\tk__B\n9\t3\t1\t0\t\n",
        "label\tGroup\tnumOtus\tOtu1\tOtu2\tOtu3\t\n"
        "0.03\tA\t3\t1\t0\t3\t\n0.03\tB\t3\t0\t2\t1\t\n0.03\tC\t3\t1\t2\t0\t\n",
    ],
)
def test_microbiome_tables_compare_samples_unasked(dissim, data):
    assert_allclose(drafted_values(dissim, data), BRAY_CURTIS)
    assert_allclose(drafted_values(dissim, data, measure="jaccard"), [2 / 3] * 3)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (SITES, {}),
        ("Survey of 2024\n" + SITES, {}),
        (SITES.replace(",0", ","), {}),
        (LONG, {"long": "site,species,count"}),
        (LONG.replace("s1,c,3", "s1,c,1\ns1,C,2"), {"long": ["site", "species", "count"]}),
        (GENES, {"transpose": True}),
        ("gene,kind,s1,s2,s3,Total\na,p,1,0,1,2\nb,q,0,2,2,4\nc,p,3,1,0,4\n", {"transpose": True}),
        (
            "Geneid\tChr\tStart\tEnd\tStrand\tLength\ts1\ts2\ts3\n"
            "a\t1\t5\t9\t+\t5\t1\t0\t1\nb\t2\t1\t7\t-\t7\t0\t2\t2\nc\t2\t8\t9\t+\t2\t3\t1\t0\n",
            {},
        ),
    ],
)
def test_every_shape_of_counts_is_one_pattern(dissim, data, options):
    assert_allclose(drafted_values(dissim, data, measure="bray_curtis", **options), BRAY_CURTIS)
    assert list(draft(dissim, data, measure="bray_curtis", **options)[0]["columns"]) == ["*"]


def test_the_command_takes_the_same_options(dissim):
    path = dissim.write("data.csv", LONG)
    text = dissim("init", path, "--long", "site,species", "--measure", "jaccard").stdout
    assert text == dissim_cli.init(path, long=["site", "species"], measure="jaccard")
    assert_allclose(dissim_cli.matrix(path, dissim.write("s.yaml", text)).values[0, 1], 2 / 3)
    assert "transpose: true" in dissim("init", dissim.write(path, GENES), "--transpose").stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"long": "site"}, "two or three"),
        ({"long": "site,site"}, "different"),
        ({"long": "site,specis"}, 'Did you mean "species"'),
        ({"long": "site,species", "transpose": True}, "excludes"),
        ({"measure": "bray_kurtis"}, "bray_curtis"),
    ],
)
def test_bad_options(dissim, options, words):
    with pytest.raises(InputError, match=words):
        dissim_cli.init(dissim.write("data.csv", LONG), **options)


def test_a_long_table_of_mixed_values_leaves_unlisted_cells_missing(dissim):
    data = "who,what,value\na,age,20\na,eyes,blue\nb,age,30\nb,eyes,grey\nc,age,60\n"
    assert_allclose(drafted_values(dissim, data, long="who,what,value"), [0.625, 1, 0.75])


def test_species_with_counts_of_only_0_and_1_are_numbers_too(dissim):
    data = "plot,oak,ash,elm,yew\n3,1,0,5,0\n7,0,2,0,4\n12,1,2,1,0\n20,0,0,0,9\n"
    schema, text = draft(dissim, data)
    assert (schema["id"], schema["columns"]) == ("plot", {"*": "numeric"})
    assert "measure: bray_curtis" in text


def test_allele_profiles(dissim):
    data = "FILE\tl1\tl2\tl3\ni1\t1\tINF-7\t3\ni2\t1\t7\t3\ni3\t2\t8\tLNF\ni4\tPLOT3\t8\t4\n"
    assert drafted_values(dissim, data).tolist() == [0, 2, 2, 2, 2, 0]
    assert "measure" not in draft(dissim, "FILE,size,lines\na,10,1\nb,25,7\nc,90,3\n")[0]


def test_qiime_metadata(dissim):
    data = (
        "sample-id\tbarcode-sequence\tsite\tph\n#q2:types\tcategorical\tcategorical\tnumeric\n"
        "1\tAGCT\tgut\t5.5\n5\tACGA\tgut\t6.5\n7\tTTGA\tskin\t7.5\n"
    )
    assert_allclose(drafted_values(dissim, data), [0.25, 1, 0.75])


def test_a_qualtrics_export(dissim):
    data = (
        "StartDate,EndDate,Progress,ResponseId,Q1\n"
        "Start Date,End Date,Progress,Response ID,Do you agree?\n"
        + ",".join(['"{""ImportId"":""x""}"'] * 5)
        + "\n2024-01-01,2024-01-02,100,R_a,Disagree\n2024-02-01,2024-02-02,50,R_b,Agree\n"
        "2024-03-01,2024-03-02,80,R_c,Strongly agree\n"
    )
    assert_allclose(drafted_values(dissim, data), [0.5, 1, 0.5])
    assert draft(dissim, data)[0]["id"] == "ResponseId"


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (LONG, ["--long site,species,count", "long: {column: species, value: count}"]),
        ("basket,item\nb1,tea\nb1,milk\nb2,tea\nb3,jam\nb3,tea\n", ["long: {column: item}"]),
        (GENES, ["--transpose", "transpose: true"]),
        (SITES, []),
        ("colour,size,price\n" + "red,big,1.5\nblue,wide,2\ngrey,big,4\n" * 5, []),
    ],
)
def test_a_table_that_only_looks_long_or_transposed_gets_a_remark(dissim, data, lines):
    top, _, rest = dissim("init", dissim.write("data.csv", data)).stdout.partition("version: 1")
    assert all(line in top for line in lines)
    assert ("draft it with" in top) == bool(lines)
    assert "long" not in rest
    assert "transpose" not in rest


def test_a_count_of_99_is_no_sentinel(dissim):
    wide = "site,a,b\ns1,1,2\ns2,99,1\ns3,99,2\ns4,3,0\n"
    long = "site,sp,n\ns1,a,1\ns1,b,2\ns2,a,99\ns2,b,1\ns3,a,99\ns3,b,2\ns4,a,3\n"
    for data, options in ((wide, {}), (long, {"long": "site,sp,n"})):
        values = drafted_values(dissim, data, measure="bray_curtis", **options)
        assert_allclose(values[0], 99 / 103)
