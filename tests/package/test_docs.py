"""The manual's examples run, and what is generated is fresh."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from dissim_cli.attributes.types import attribute_types
from dissim_cli.output.formats import MATRIX_FORMATS
from dissim_cli.schema.document import parse_document
from dissim_cli.schema.model import Settings, schema_from
from dissim_cli.tables.read_options import CsvOptions
from docs.generate import generated
from tests.conftest import PENGUINS, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}
RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"], "r": ["Rscript", "-e"]}
"""Other blocks, such as `console`, show what needs a clone, a cluster or the user's own files."""


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def run(*command):
    return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem
)
def test_examples(dissim, page):
    for folder in ("sample_data", "schemas"):
        shutil.copytree(ROOT / folder, folder)
    for language, code in blocks(page):
        if language == "yaml" and "columns:" in code:
            assert schema_from(parse_document(code, page.name)).columns
        elif language in RUNNERS and shutil.which(RUNNERS[language][0]):
            done = run(*RUNNERS[language], code)
            assert done.returncode == 0, code + done.stderr


def test_generated_files_are_fresh():
    stale = [path.name for path, text in generated().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make generate`"


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = page.parent / (target or page.name)
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall("^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (
                    page.name,
                    anchor,
                )


def test_every_key_type_and_format_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    models = [Settings, CsvOptions, *attribute_types().values()]
    keys = [option.alias or key for model in models for key, option in model.model_fields.items()]
    names = [*keys, *attribute_types(), *(f".{name}" for name in MATRIX_FORMATS)]
    assert [name for name in names if f"`{name}" not in manual] == []


@pytest.fixture
def recipe(dissim):
    shutil.copytree(ROOT / "examples" / "data_check", ".", dirs_exist_ok=True)
    penguins = pd.read_csv(PENGUINS[0])
    dissim.write("train.csv", penguins[::3])
    dissim.write("test.csv", penguins[1::3].dropna())
    return penguins


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_the_makefile_rebuilds_only_what_changed_and_keeps_failing(dissim, recipe):
    assert Path("Makefile").read_text() in (ROOT / "docs" / "checks.md").read_text("utf-8")
    assert run("make").stdout.count("dissim c") == 2
    assert "dissim c" not in run("make").stdout
    dissim.write("test.csv", recipe[::2])
    for _ in range(2):
        done = run("make", "--keep-going")
        assert done.returncode
        assert "FAIL leaks" in done.stdout
        assert "dissim compute" not in done.stdout


def test_the_ci_step_and_the_hook(dissim, recipe):
    step, hook = (yaml.safe_load(code) for _, code in blocks(ROOT / "docs" / "checks.md")[-2:])
    commands = [step[0]["run"].splitlines()[-1], hook["repos"][0]["hooks"][0]["entry"]]
    assert [run(*command.split()).returncode for command in commands] == [0, 0]
    dissim.write("test.csv", recipe[1::3].dropna().assign(sex="male"))
    assert [run(*command.split()).returncode for command in commands] == [1, 1]
