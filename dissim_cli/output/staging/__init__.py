"""Publishing outputs so that a name holds the whole old file or the whole new one, never a part."""

from dissim_cli.output.staging.publishing import Staging, require_room
from dissim_cli.output.staging.streams import STANDARD_OUTPUT, is_stream

__all__ = ["STANDARD_OUTPUT", "Staging", "is_stream", "require_room"]
