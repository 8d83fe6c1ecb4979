"""The JUnit file and the JSON of `check`. Every exit writes them, so that no old pass survives."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand

from dissim_cli.analysis.checks.junit import is_earlier_report, to_junit
from dissim_cli.analysis.checks.outcome import Outcome, Verdict
from dissim_cli.cli.session import as_known
from dissim_cli.cli.terminal import print_json
from dissim_cli.errors import DissimError, InputError, MachineError, Notes, refusal
from dissim_cli.frozen import frozen
from dissim_cli.output.staging import Staging, is_stream
from dissim_cli.output.staging.streams import descriptor_of
from dissim_cli.wording import in_shell


@frozen
class Reports:
    junit: Path | None
    json: bool
    inputs: Sequence[Path | None] = ()
    """DATA is the first."""

    @property
    def take_stdout(self) -> bool:
        return self.json or bool(self.junit and descriptor_of(self.junit) == 1)

    def write(self, verdict: Verdict) -> None:
        self._write_junit(verdict)
        if self.json:
            print_json(verdict.to_document())

    @contextlib.contextmanager
    def on_error(self, notes: Notes) -> Iterator[None]:
        """Writes an error entry if the block does not end well."""
        try:
            if self.junit and self.json and descriptor_of(self.junit) == 1:
                raise refusal("only one of --json and --junit can go to standard output.")
            if self.junit and not is_stream(self.junit):  # for a run that is killed outright
                self._write_junit(_stopped(MachineError("the run did not finish."), notes))
            yield
        except Exception as error:
            self.write_error(as_known(error), notes)
            raise
        except BaseException:
            self.write_error(MachineError("the run was interrupted."), notes)
            raise

    def write_error(self, error: DissimError, notes: Notes) -> None:
        """A report that cannot be written must not hide why the run stopped."""
        verdict = _stopped(error, notes)
        if not (self.json and self.junit and descriptor_of(self.junit) == 1):
            with contextlib.suppress(DissimError, OSError):
                self._write_junit(verdict)
        if self.json:
            with contextlib.suppress(OSError):
                print_json(verdict.to_document())

    def _write_junit(self, verdict: Verdict) -> None:
        if self.junit:
            name = self.inputs[0].name if self.inputs and self.inputs[0] else "dissim"
            name = verdict.provenance.get("input", {}).get("file", name)
            with Staging(self.inputs) as staging:
                staging.open(self.junit).write(to_junit(verdict.checks, name))


def _stopped(error: DissimError, notes: Notes) -> Verdict:
    return Verdict([Outcome.of_error("run", error, in_shell)], {}, list(notes))


class CheckCommand(TyperCommand):
    """A mistyped option is an exit too."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = list(args)
        try:
            return super().parse_args(ctx, args)
        except typer.Exit:
            raise
        except Exception as error:
            if given:
                self._report(ctx, given, error)
            raise

    def _report(self, ctx: Any, args: list[str], error: Any) -> None:
        ctx.resilient_parsing = ctx.ignore_unknown_options = True
        options = self.make_parser(ctx).parse_args(args)[0]
        junit = options.get("junit")
        path = Path(junit) if isinstance(junit, str) else None
        with contextlib.suppress(OSError):
            # With the words out of place, the name may be a table's.
            if path and path.exists() and not is_earlier_report(path):
                path = None
            reports = Reports(path, options.get("json") is True)
            reports.write_error(InputError(error.format_message()), Notes())
