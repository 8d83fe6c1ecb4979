import pytest

from dissim_cli.measuring.catalogue import BY_NAME
from dissim_cli.text import suggestion


@pytest.mark.parametrize("word", ["levenshtein", "unifrac", "kendall", "haversine", "wasserstein"])
def test_nothing_is_suggested_unless_it_is_near(word):
    assert suggestion(word, BY_NAME) == ""


@pytest.mark.parametrize(
    ("word", "meant"),
    [("jacard", "jaccard"), ("Euclidian", "euclidean"), ("helli", "hellinger"), ("cos", "cosine")],
)
def test_a_slip_or_the_start_of_a_name_is_near(word, meant):
    assert suggestion(word, BY_NAME) == f' Did you mean "{meant}"?'
