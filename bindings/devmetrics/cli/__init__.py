"""The `devmetrics` command. Its arguments are the interface; nothing here is meant for import."""

import sys
from collections.abc import Sequence

from devmetrics._extras import require
from devmetrics.cli._arguments import parser
from devmetrics.cli._coco import coco
from devmetrics.cli._text import printable


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = parser().parse_args(arguments)
        if options.command == "coco":
            return coco(options)
        for module in ("numpy", "OpenImageIO", "av", "imagecodecs", "nibabel", "tqdm"):
            require(module, extra="cli")
        from devmetrics.cli._compare import compare

        return compare(options)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        print(printable(f"devmetrics: {error}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
