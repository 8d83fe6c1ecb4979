"""Tests on public tables that the project does not hold. DISSIM_REAL_DATA names their folder."""

import os
from pathlib import Path

import pytest

FOLDER = os.environ.get("DISSIM_REAL_DATA") and Path(os.environ["DISSIM_REAL_DATA"]).resolve()


@pytest.fixture
def data():
    return FOLDER or pytest.skip("DISSIM_REAL_DATA is not set")
