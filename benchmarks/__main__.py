import argparse
import contextlib
import importlib
import tempfile

from benchmarks import harness

GROUPS = (
    "headline",
    "startup",
    "loops",
    "release",
    "measures",
    "attributes",
    "text",
    "sparse",
    "shapes",
    "calls",
    "neighbors",
    "search",
    "reading",
    "drafts",
    "writing",
    "commands",
    "significance",
    "matching",
    "checks",
    "faults",
    "memorization",
    "workers",
    "clusters",
    "delta",
)


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Prints Markdown tables."
    )
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; default: all"
    )
    groups = parser.parse_args().groups or GROUPS
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"there is no group {min(unknown)}")
    for group in groups:
        module = importlib.import_module(f"benchmarks.{group}")
        print(f"\n## {module.__doc__.strip()}")
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            module.run()
    print(f"\n{harness.machine()}")


if __name__ == "__main__":
    main()
