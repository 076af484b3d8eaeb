"""The system's errors on files, in words."""

import errno
import re
from pathlib import PureWindowsPath


def cause_of(error: OSError) -> str:
    """Windows calls a name that it forbids an invalid argument."""
    name = PureWindowsPath(str(error.filename)).name
    if error.errno == errno.EINVAL and (forbidden := re.search(r'[<>:"|?*]', name)):
        return f"a file’s name cannot have “{forbidden[0]}” here"
    return error.strerror or str(error)
