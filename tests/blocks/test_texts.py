"""`text`, against hand calculations, slow definitions and RapidFuzz."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rapidfuzz.distance import OSA, JaroWinkler

from dissim_cli import InputError, describe, explain, matrix
from tests.definitions import edits, trigram_distance

TEXTS = st.lists(st.text("abcé", min_size=1, max_size=9), min_size=2, max_size=8)


def schema(**options):
    return {"missing": [], "columns": {"t": {"type": "text", **options}}}


def condensed(texts, **options):
    return matrix(pd.DataFrame({"t": texts}), schema(**options), layout="condensed").values


@pytest.mark.parametrize(
    ("texts", "options", "expected"),
    [
        (["martha", "marhta", "marta"], {}, [1 / 6] * 3),
        (["Ann  Lee", "ann\tlee"], {}, [0]),
        (["Ann  Lee", "ann Lee"], {"match": "exact"}, [2 / 8]),
        (["Zoe\u0308", "ZOË", "zoe"], {}, [0, 1 / 3, 1 / 3]),
        (["martha", "marhta"], {"compare": "jaro_winkler"}, [7 / 180]),
        (["red old barn", "Barn,red", "new shed"], {"compare": "words"}, [1 / 3, 1, 1]),
        (["O'Brien", "obrien!", "..."], {"compare": "words"}, [0, 1, 1]),
        (["हिन्दी भाषा", "हिन्दी"], {"compare": "words"}, [1 / 2]),
        (["abcd", "bcde", "ab"], {"compare": "trigrams"}, [2 / 3, 1, 1]),
    ],
)
def test_by_hand(texts, options, expected):
    assert_allclose(condensed(texts, **options), expected, atol=1e-15)


@pytest.mark.parametrize(("compare", "slow"), [("edit", edits), ("trigrams", trigram_distance)])
@given(TEXTS, TEXTS)
def test_two_tables_by_a_slow_definition(compare, slow, mine, theirs):
    found = matrix(pd.DataFrame({"t": mine}), schema(compare=compare), pd.DataFrame({"t": theirs}))
    assert_allclose(found.values, [[slow(x, y) for y in theirs] for x in mine], atol=1e-15)
    assert not found.notes


@pytest.mark.parametrize(("compare", "scorer"), [("edit", OSA), ("jaro_winkler", JaroWinkler)])
def test_texts_of_any_length_equal_rapidfuzz(compare, scorer):
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("abc字"), size)) for size in random.integers(1, 90, 100)]
    texts += texts[:50]
    found = matrix(pd.DataFrame({"t": texts}), schema(compare=compare)).values
    assert_allclose(found, [[scorer.normalized_distance(x, y) for y in texts] for x in texts])
    assert_array_equal(found, found.T)


@pytest.mark.parametrize("compare", ["edit", "words"])
def test_a_blank_is_missing(compare):
    frame = pd.DataFrame({"t": ["Ann  Lee", "ann lee", ""], "x": [0, 1, 1]})
    columns = {"columns": {"t": {"type": "text", "compare": compare}, "x": "numeric"}}
    assert matrix(frame, columns, layout="condensed").values.tolist() == [0.5, 1, 0]


def test_long_text_is_for_words_or_trigrams():
    texts = ["ab " * 4000, "ab cd"]
    with pytest.raises(InputError, match=r"(?s)10,000 characters.*compare: words"):
        condensed(texts)
    assert condensed(texts, compare="words") == [0.5]


def test_explain_and_describe():
    frame = pd.DataFrame({"t": ["Martha", "marta", "MARTA", None]})
    column = explain(frame, 0, 1, schema())["columns"]["t"]
    assert (column["a"], column["term"]) == ("Martha", pytest.approx(1 / 6))
    profile = describe(frame, schema())["columns"]["t"]
    assert (profile["missing"], profile["distinct"], profile["length"]["max"]) == (1, 2, 6)


def test_other_measures_refuse_text():
    with pytest.raises(InputError, match="no meaning for this text column"):
        matrix(pd.DataFrame({"t": ["a b", "b"]}), schema(compare="words"), measure="jaccard")
