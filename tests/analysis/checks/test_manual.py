import shutil

from tests.conftest import ROOT
from tests.package.test_docs import blocks, run


def test_the_gate_passes_and_then_fails_as_shown(dissim):
    shutil.copytree(ROOT / "sample_data", "sample_data")
    (_, gate), (_, broken), (_, shown) = blocks(ROOT / "docs" / "checks.md")[:3]
    assert run("sh", "-ec", gate).stdout.endswith("all checks passed\n")
    assert run("sh", "-ec", broken).stdout == shown
