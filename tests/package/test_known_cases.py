"""Small tables whose right results were worked out by hand or are printed in a textbook."""

from math import nan

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform


def case(name, data, schema, **expected):
    return pytest.param(data, schema, expected, id=name)


GOWER = [
    case(
        "textbook mixed",
        "object,test-1,test-2,test-3\n1,code A,excellent,45\n2,code B,fair,22\n3,code "
        "C,good,64\n4,code A,excellent,28\n",
        "id: object\ncolumns: "
        "{test-1: nominal, test-2: {type: ordinal, levels: [fair, good, excellent]}, test-3: numeric}",
        condensed=[107 / 126, 82 / 126, 17 / 126, 105 / 126, 90 / 126, 99 / 126],
    ),
    case(
        "textbook patients",
        "name,gender,fever,cough,t1,t2,t3,t4\nJack,M,Y,N,P,N,N,N\nJim,M,Y,Y,N,N,N,N\nMary,F,Y,N,P,N,P,N\n",
        'id: name\ncolumns:\n  gender: symmetric_binary\n  fever: asymmetric_binary\n  cough: asymmetric_binary\n  "t?": {type: asymmetric_binary, present: P}\n',
        condensed=[1 / 2, 1 / 2, 4 / 5],
    ),
    case(
        "largest value is zero", "x\n-10\n-5\n0\n", "columns: {x: numeric}", condensed=[0.5, 1, 0.5]
    ),
    case(
        "all integers",
        "x,y\n0,2\n5,2\n10,4\n",
        "columns: {x: numeric, y: numeric}",
        condensed=[0.25, 1, 0.75],
    ),
    case(
        "large offset keeps small differences",
        "t\n1700000000\n1700000010\n1700000030\n",
        "columns: {t: numeric}",
        condensed=[1 / 3, 1, 2 / 3],
    ),
    case(
        "nominal codes are not subtracted",
        "c\n1\n2\n9\n",
        "columns: {c: nominal}",
        condensed=[1, 1, 1],
    ),
    case(
        "missing number leaves the denominator",
        "x,c\n0,p\n,q\n10,p\n",
        "columns: {x: numeric, c: nominal}",
        condensed=[1, 0.5, 1],
    ),
    case(
        "two missing labels neither match nor differ",
        "x,c\n0,p\n5,\n10,\n",
        "columns: {x: numeric, c: nominal}",
        condensed=[0.5, 1, 0.5],
    ),
    case(
        "nothing in common is undefined",
        "x,c\n0,\n,q\n10,q\n",
        "columns: {x: numeric, c: nominal}",
        condensed=[nan, 1, 0],
        mentions=["undefined"],
    ),
    case(
        "two all absent rows are identical",
        "a,b\n0,0\n0,0\n1,0\n",
        "columns: {a: asymmetric_binary, b: asymmetric_binary}",
        condensed=[0, 1, 1],
    ),
    case(
        "asymmetric column of all ones counts",
        "x,b\n0,1\n5,1\n10,1\n",
        "columns: {x: numeric, b: asymmetric_binary}",
        condensed=[0.25, 0.5, 0.25],
    ),
    case(
        "constant column keeps its weight",
        "x,level\n0,7\n5,7\n10,7\n",
        "columns: {x: numeric, level: numeric}",
        condensed=[0.25, 0.5, 0.25],
        mentions=["level"],
    ),
    case(
        "weights",
        "x,c\n0,p\n5,q\n10,p\n",
        "columns: {x: {type: numeric, weight: 3}, c: nominal}",
        condensed=[0.625, 0.75, 0.625],
    ),
    case(
        "negative weight",
        "x,c\n0,p\n5,q\n",
        "columns: {x: {type: numeric, weight: -1}, c: nominal}",
        refused=["weight"],
    ),
    case(
        "ordinal uses declared levels",
        "size\nM\nL\nXL\n",
        "columns: {size: {type: ordinal, levels: [S, M, L, XL, XXL]}}",
        condensed=[0.25, 0.5, 0.25],
    ),
    case(
        "ordinal observed span",
        "size\nM\nL\nXL\n",
        "columns: {size: {type: ordinal, levels: [S, M, L, XL, XXL], scale: observed}}",
        condensed=[0.5, 1, 0.5],
    ),
    case(
        "yaml does not turn levels into booleans",
        "answer\nno\nmaybe\nyes\n",
        "columns: {answer: {type: ordinal, levels: [no, maybe, yes]}}",
        condensed=[0.5, 1, 0.5],
    ),
    case(
        "undeclared level",
        "size\nS\nhuge\n",
        "columns: {size: {type: ordinal, levels: [S, M]}}",
        refused=["size", "huge", "3"],
    ),
    case("misspelt type", "x\n1\n2\n", "columns: {x: numerc}", refused=["numerc", "numeric"]),
    case(
        "repeated schema key",
        "width\n1\n2\n",
        "columns:\n  width: numeric\n  width: nominal\n",
        refused=["width"],
    ),
    case("infinity", "depth\n1\ninf\n3\n", "columns: {depth: numeric}", refused=["depth", "inf"]),
    case(
        "repeated id",
        "name,x\nfrog,1\ntoad,2\nfrog,3\n",
        "id: name\ncolumns: {x: numeric}",
        refused=["frog"],
    ),
]

READING = [
    case(
        "semicolons and decimal commas",
        "x;c\r\n0,5;p\r\n1,5;p\r\n2,5;q\r\n;\r\n;\r\n",
        "columns: {x: numeric, c: nominal}",
        condensed=[0.25, 1, 0.75],
    ),
    case(
        "title rows and header case",
        "Spring survey, site 4\n\n X ,C\n0,p\n5,p\n10,q\n",
        "columns: {x: numeric, c: nominal}",
        condensed=[0.25, 1, 0.75],
    ),
    case(
        "windows 1252",
        "town,x\nMálaga,0\nOrléans,5\nMálaga,10\n",
        "columns: {town: {type: nominal, levels: [Málaga, Orléans]}, x: numeric}",
        encoding="cp1252",
        condensed=[0.75, 0.5, 0.75],
    ),
    case(
        "utf 16 with tabs",
        "x\tc\r\n0\tp\r\n5\tp\r\n10\tq\r\n",
        "columns: {x: numeric, c: nominal}",
        encoding="utf-16",
        condensed=[0.25, 1, 0.75],
    ),
    case(
        "old mac line ends and short rows",
        "x,c\r0,p\r5\r10,q\r",
        "columns: {x: numeric, c: nominal}",
        condensed=[0.5, 1, 0.5],
    ),
    case(
        "long row",
        "x,c\n0,p\n5,p,stray\n10,q\n",
        "columns: {x: numeric, c: nominal}",
        refused=["3"],
    ),
    case(
        "markers in a numeric column",
        "x,c\n0,p\nNA,p\n ,q\n10,q\n",
        "columns: {x: numeric, c: nominal}",
        condensed=[0, 1, 1, 1, 1, 0],
    ),
    case(
        "na in a nominal column is ambiguous",
        "country\nNA\nZA\nNA\n",
        "columns: {country: nominal}",
        refused=["country", "NA", "missing"],
    ),
    case(
        "na is namibia",
        "country\nNA\nZA\nNA\n",
        "missing: []\ncolumns: {country: nominal}",
        condensed=[1, 0, 1],
    ),
    case(
        "na is a declared level",
        "cellar,x\nNA,0\nGood,0\n,10\n",
        "columns: {cellar: {type: ordinal, levels: [NA, Poor, Good]}, x: numeric}",
        condensed=[0.5, 1, 1],
    ),
    case(
        "sentinel spelt two ways",
        "x;c\n1,5;p\n-200;p\n-200,0;q\n3,5;q\n",
        "columns: {x: {type: numeric, missing: [-200]}, c: nominal}",
        condensed=[0, 1, 1, 1, 1, 0],
    ),
    case(
        "thousands or decimals",
        "amount;c\n1,234;p\n2,500;p\n900;q\n",
        "columns: {amount: numeric, c: nominal}",
        refused=["amount", "decimal"],
    ),
    case(
        "labels trimmed and normalised",
        "c\ncaf\xe9\n cafe\u0301 \ntea\n",
        "columns: {c: nominal}",
        condensed=[0, 1, 1],
    ),
    case(
        "codes with a point and a leading zero",
        "code\n3\n3.0\n03\n",
        "columns: {code: nominal}",
        condensed=[0, 1, 1],
    ),
    case(
        "labels that differ by case",
        "colour\nRed\nred\nblue\n",
        "columns: {colour: nominal}",
        refused=["colour", "case"],
    ),
    case(
        "third value in a binary",
        "smoker\nyes\nno\nsometimes\n",
        "columns: {smoker: symmetric_binary}",
        refused=["smoker", "sometimes"],
    ),
    case(
        "tick or blank",
        "flag,x\nx,0\n,5\n,10\n",
        "columns: {flag: {type: asymmetric_binary, present: x, absent: ''}, x: numeric}",
        condensed=[0.75, 1, 0.5],
    ),
    case(
        "tick or blank undeclared",
        "flag,x\n1,0\n,5\n,10\n",
        "columns: {flag: asymmetric_binary, x: numeric}",
        refused=["flag", "absent"],
    ),
    case(
        "undeclared column is named",
        "x,remark\n0,a\n5,b\n10,c\n",
        "columns: {x: numeric}",
        condensed=[0.5, 1, 0.5],
        mentions=["remark"],
    ),
    case(
        "markup in a cell stays text",
        "x\n1\n[/bold]\n",
        "columns: {x: numeric}",
        refused=["[/bold]"],
    ),
    case(
        "na beside declared levels is ambiguous",
        "cellar\nNA\nGood\nPoor\n",
        "columns: {cellar: {type: ordinal, levels: [Poor, Good]}}",
        refused=["cellar", "NA", "missing"],
    ),
    case(
        "row names under a blank header are not data",
        ",oak,ash\n1,0,4\n2,4,4\n3,0,0\n",
        "columns: {'*': numeric}",
        condensed=[0.5, 0.5, 1],
    ),
    case(
        "recode merges labels",
        "backup\nNo\nNo internet service\nYes\n",
        "columns: {backup: {type: symmetric_binary, recode: {No internet service: No}}}",
        condensed=[0, 1, 1],
    ),
    case(
        "trailing separators are not row names",
        "x,y\n1,10,\n2,30,\n3,20,\n",
        "columns: {x: numeric, y: numeric}",
        condensed=[0.75, 0.75, 0.5],
    ),
    case(
        "a row with no ticks or a blank row",
        "oak,ash\nx,\n,\nx,x\n",
        "columns: {'*': {type: asymmetric_binary, present: x, absent: ''}}",
        refused=["blank_rows"],
    ),
    case(
        "a row with no ticks is kept",
        "oak,ash\nx,\n,\nx,x\n",
        "csv: {blank_rows: keep}\ncolumns: "
        "{'*': {type: asymmetric_binary, present: x, absent: ''}}",
        condensed=[1, 0.5, 1],
    ),
]

MEASURES = [
    case(
        "textbook jaccard",
        "fever,cough,t1,t2,t3,t4\n1,0,1,0,0,0\n1,1,0,0,0,0\n1,0,1,0,1,0\n",
        "measure: jaccard\ncolumns: {'*': asymmetric_binary}",
        condensed=[2 / 3, 1 / 3, 3 / 4],
    ),
    case(
        "jaccard from counts",
        "oak,ash,elm\n4,0,2\n1,3,0\n0,0,9\n",
        "measure: jaccard\ncolumns: {'*': {type: asymmetric_binary, above: 0}}",
        condensed=[2 / 3, 1 / 2, 1],
    ),
    case(
        "baskets",
        "items\nsalt|pepper\nsugar|salt\npepper|salt|salt\n",
        "measure: jaccard\ncolumns: {items: {type: set, separator: '|'}}",
        condensed=[2 / 3, 0, 2 / 3],
    ),
    case(
        "multiset under gower",
        "words\na a a b\na a b b c\n",
        "columns: {words: {type: multiset, separator: ' '}}",
        condensed=[0.5],
    ),
    case(
        "dice on one hot is the mismatch ratio",
        "c,d\np,u\np,v\nq,v\n",
        "measure: dice\ncolumns: {'*': {type: nominal, encode: one_hot}}",
        condensed=[0.5, 1, 0.5],
    ),
    case(
        "asymmetric nominal",
        "a,b,c,d,e,f\nred,red,none,none,blue,red\nred,blue,none,green,none,red\n",
        "columns: {'*': {type: nominal, absent: none}}",
        condensed=[3 / 5],
    ),
    case(
        "russell rao has a diagonal",
        "a,b,c,d\n1,1,0,0\n1,0,0,0\n",
        "measure: russell_rao\ncolumns: {'*': asymmetric_binary}",
        matrix=[[0.5, 0.75], [0.75, 0.75]],
    ),
    case(
        "ambiguous measure name",
        "a,b\n1,0\n1,1\n",
        "measure: tanimoto\ncolumns: {'*': asymmetric_binary}",
        refused=["jaccard", "rogers_tanimoto"],
    ),
    case(
        "euclidean refuses a nominal",
        "x,colour\n1,red\n2,blue\n",
        "measure: euclidean\ncolumns: {x: numeric, colour: nominal}",
        refused=["colour"],
    ),
    case(
        "manhattan with a missing cell",
        "x,y\n0,0\n3,\n6,8\n",
        "measure: manhattan\ncolumns: {x: numeric, y: numeric}",
        condensed=[6, 14, 6],
    ),
    case(
        "euclidean near pair far from the origin",
        "x,y\n100000000,100000000\n100000003,100000004\n0,100000000\n",
        "measure: squared_euclidean\ncolumns: {x: numeric, y: numeric}",
        condensed=[25, 1e16, 1.0000000600000024e16],
    ),
    case(
        "minkowski",
        "x,y\n1,2\n3,5\n",
        "measure: {name: minkowski, p: 3}\ncolumns: {x: numeric, y: numeric}",
        condensed=[3.2710663101885897],
    ),
    case(
        "probability jaccard",
        "a,b,c\n1,2,3\n3,2,1\n2,4,6\n",
        "measure: probability_jaccard\ncolumns: {'*': numeric}",
        condensed=[5 / 12, 0, 5 / 12],
    ),
    case(
        "podani",
        "grade\n2\n3\n3\n5\n",
        "columns: {grade: {type: ordinal, scale: podani}}",
        condensed=[1 / 3, 1 / 3, 1, 0, 1 / 3, 1 / 3],
    ),
    case(
        "log ratio",
        "mass\n1\n10\n1000\n",
        "columns: {mass: {type: numeric, transform: log}}",
        condensed=[1 / 3, 1, 2 / 3],
    ),
    case(
        "log of zero",
        "mass\n0\n10\n",
        "columns: {mass: {type: numeric, transform: log}}",
        refused=["mass"],
    ),
    case(
        "hours wrap at midnight",
        "hour\n23\n1\n11\n",
        "columns: {hour: {type: circular, period: 24}}",
        condensed=[1 / 6, 1, 5 / 6],
    ),
    case(
        "across the date line",
        "lat,lon\n0,179\n0,-179\n0,171\n",
        "columns: {place: {type: geo, lat: lat, lon: lon}}",
        condensed=[0.2, 0.8, 1],
    ),
    case(
        "time zones",
        "at\n2024-03-01T12:00:00+02:00\n2024-03-01T10:00:00Z\n2024-03-01T11:00:00Z\n",
        "columns: {at: datetime}",
        condensed=[0, 1, 1],
    ),
    case(
        "day first settled by a later row",
        "day\n01/03/2024\n06/03/2024\n21/03/2024\n",
        "columns: {day: datetime}",
        condensed=[0.25, 1, 0.75],
    ),
    case(
        "day or month first",
        "day\n01/03/2024\n06/04/2024\n02/05/2024\n",
        "columns: {day: datetime}",
        refused=["day", "format"],
    ),
]

TWO_TABLES = [
    case(
        "equal lengths are not mirrored",
        "x\n1\n8\n",
        "columns: {x: numeric}",
        against="x\n0\n10\n",
        matrix=[[0.1, 0.9], [0.8, 0.2]],
    ),
    case(
        "scale comes from the reference and terms are capped",
        "x\n5\n30\n",
        "columns: {x: numeric}",
        against="x\n0\n10\n",
        matrix=[[0.5, 0.5], [1, 1]],
    ),
    case(
        "constant in the reference",
        "x\n4\n6\n",
        "columns: {x: numeric}",
        against="x\n4\n4\n",
        matrix=[[0, 0], [1, 1]],
    ),
    case(
        "labels match across tables",
        "c,d\nm,u\nnew,u\n",
        "columns: {c: nominal, d: nominal}",
        against="d,c\nu,a\nu,m\n",
        matrix=[[0.5, 0], [0.5, 0.5]],
    ),
    case(
        "ties go to the earlier row",
        "x\n5\n",
        "columns: {x: numeric}",
        against="x\n0\n6\n4\n6\n10\n",
        args=["-k", "2"],
        neighbors=[["1", "2", 0.1], ["1", "3", 0.1]],
    ),
    case(
        "a twin is a neighbour but a row is not its own",
        "name,x\na,0\nb,0\nc,10\n",
        "id: name\ncolumns: {x: numeric}",
        args=["-k", "1"],
        neighbors=[["a", "b", 0], ["b", "a", 0], ["c", "a", 1]],
    ),
    case(
        "k above the row count",
        "x\n2\n",
        "columns: {x: numeric}",
        against="x\n10\n0\n",
        args=["-k", "5"],
        neighbors=[["1", "2", 0.2], ["1", "1", 0.8]],
    ),
    case(
        "an undefined pair is no neighbour",
        "x,c\n3,\n",
        "columns: {x: numeric, c: nominal}",
        against="x,c\n,p\n0,p\n10,q\n",
        args=["-k", "3"],
        neighbors=[["1", "2", 0.3], ["1", "3", 0.7]],
    ),
    case(
        "a full stop must not hide a match",
        "band\nhigh.\nlow.\n",
        "columns: {band: nominal}",
        against="band\nhigh\nlow\n",
        refused=["band", "high."],
    ),
    case(
        "one sided missing cells as mismatches",
        "x,c\n0,p\n",
        "gaps: mismatch\ncolumns: {x: numeric, c: nominal}",
        against="x,c\n,p\n0,p\n10,p\n",
        matrix=[[0.5, 0, 0.5]],
    ),
    case(
        "matching within groups",
        "ward,x\neast,0\nwest,0\n",
        "columns: {ward: {type: nominal, weight: 0}, x: numeric}",
        against="ward,x\nwest,0\neast,10\neast,5\n",
        args=["-k", "1", "--by", "ward"],
        neighbors=[["1", "3", 0.5], ["2", "1", 0]],
    ),
    case(
        "within is not capped at ten",
        "x\n0\n",
        "columns: {x: numeric}",
        against="x\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n9\n",
        args=["--within", "0.5"],
        neighbors=[
            ["1", "1", 0],
            ["1", "2", 0],
            ["1", "3", 0],
            ["1", "4", 0],
            ["1", "5", 0],
            ["1", "6", 0],
            ["1", "7", 0],
            ["1", "8", 0],
            ["1", "9", 0],
            ["1", "10", 0],
            ["1", "11", 0],
        ],
    ),
]


@pytest.mark.parametrize(("data", "schema", "expected"), GOWER + READING + MEASURES + TWO_TABLES)
def test_case(dissim, data, schema, expected):
    command, out = ("neighbors", "out.csv") if "neighbors" in expected else ("compute", "out.npy")
    arguments = expected.get("args", [])
    if "against" in expected:
        arguments = [*arguments, "--against", dissim.write("reference.csv", expected["against"])]
    result = dissim.on(
        data.encode(expected.get("encoding", "utf-8")),
        schema,
        command,
        "-o",
        out,
        *arguments,
        exit_code=2 if "refused" in expected else 0,
    )

    for word in expected.get("refused", []) + expected.get("mentions", []):
        assert word.lower() in result.stderr.lower()
    if "refused" in expected:
        assert not (dissim.folder / out).exists()
    elif "neighbors" in expected:
        found = pd.read_csv(out, dtype={"id": str, "neighbor": str})
        assert found[["id", "neighbor"]].to_numpy().tolist() == [
            line[:2] for line in expected["neighbors"]
        ]
        np.testing.assert_allclose(
            found["dissimilarity"], [line[2] for line in expected["neighbors"]], rtol=1e-12
        )
    else:
        square = expected.get("matrix") or squareform(expected["condensed"])
        np.testing.assert_allclose(np.load(out), square, rtol=1e-12)
