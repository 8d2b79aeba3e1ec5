import os
import sys

_PACKAGE = os.path.dirname(__file__) + os.sep


def level_of_user() -> int:
    """The stacklevel that takes the caller's warning to the innermost line outside this package."""
    frame, level = sys._getframe().f_back, 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    return level
