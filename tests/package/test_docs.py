"""The manual's examples run, and what is generated is fresh."""

import re
import shutil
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
from tests.package.manual import COMMANDS, PAGES, Reader, blocks, run, shows

GATE = ROOT / "docs" / "recipes" / "gate.md"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem
)
def test_examples_run_and_print_what_is_shown(dissim, page):
    shutil.copytree(ROOT / "sample_data", "sample_data")
    if page.parent.name != "recipes":  # a recipe makes its own schema
        shutil.copytree(ROOT / "schemas", "schemas")
    reader, printed = Reader(dissim), ""
    for block in blocks(page):
        if block.language in COMMANDS:
            printed = reader.run(block)
        elif block.is_output:
            assert printed is None or shows(block.code, printed), f"It printed:\n{printed}"
        elif block.file:
            dissim.write(block.file, block.code)
        elif block.language == "yaml" and "columns:" in block.code:
            assert schema_from(parse_document(block.code, page.name)).columns


@pytest.mark.parametrize(
    ("shown", "is_right"),
    [
        ("a 1.5\nb\nc\n", True),
        ("...\nc\n", True),
        ("a 1.5\n...\n", True),
        ("a 1.5\nb\n", False),
        ("a 1.5\nc\n", False),
        ("a 1\n...\n", False),
        ("a ...\nb\nc\n", False),
        ("c\n...\na 1.5\n", False),
        ("a 1.5\nb\nc\n...\n", False),
    ],
)
def test_only_dots_stand_for_other_lines(shown, is_right):
    assert shows(shown, "a 1.5\nb\nc\n") == is_right


def test_the_readme_links_to_every_page():
    readme = PAGES[0].read_text("utf-8")
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [path for path in paths if f"]({path})" not in readme] == []


def test_generated_files_are_fresh():
    stale = [path.name for path, text in generated().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make generate`"


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = page.parent / (target or page.name)
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall("^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
                words = [re.sub(r"[^\w -]", "", heading.lower()) for heading in headings]
                assert anchor in [text.replace(" ", "-") for text in words], (page.name, anchor)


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
    assert Path("Makefile").read_text() in GATE.read_text("utf-8")
    assert run("make").stdout.count("dissim c") == 2
    assert "dissim c" not in run("make").stdout
    dissim.write("test.csv", recipe[::2])
    for _ in range(2):
        done = run("make", "--keep-going")
        assert done.returncode
        assert "FAIL leaks" in done.stdout
        assert "dissim compute" not in done.stdout


def test_the_ci_step_and_the_hook(dissim, recipe):
    step, hook = (yaml.safe_load(block.code) for block in blocks(GATE)[-2:])
    commands = [step[0]["run"].splitlines()[-1], hook["repos"][0]["hooks"][0]["entry"]]
    assert [run(*command.split()).returncode for command in commands] == [0, 0]
    dissim.write("test.csv", recipe[1::3].dropna().assign(sex="male"))
    assert [run(*command.split()).returncode for command in commands] == [1, 1]
