"""The option --no-sync, which every command that writes files gets without declaring it."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from dissim_cli.cli.options import running
from dissim_cli.output.staging.syncing import syncing

_WRITING_PARAMETERS = {"output", "junit", "plot"}
NoSync = Annotated[
    bool, running("--no-sync", help="Do not wait for files to reach the disk; for scratch work.")
]


def with_no_sync(command: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(command)
    if _WRITING_PARAMETERS.isdisjoint(signature.parameters):
        return command

    @functools.wraps(command)
    def run(no_sync: bool, **options: Any) -> None:
        with syncing(not no_sync):
            command(**options)

    option = inspect.Parameter(
        "no_sync", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=NoSync
    )
    parameters = [*signature.parameters.values(), option]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return run
