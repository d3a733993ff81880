"""A disk that fills up in the middle of a write."""

import errno
from pathlib import Path
from unittest.mock import patch


def full_disk():
    def write_a_little(path, data):
        with path.open("wb") as file:
            file.write(data[:2])
        raise OSError(errno.ENOSPC, "No space left on device")

    return patch.object(Path, "write_bytes", write_a_little)
