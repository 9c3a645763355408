"""The `curlew` command, which is the package's own copy of the program."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # the program would inherit Python's choice to ignore it
    os.execv(Path(__file__).parent / "bin" / "curlew", ["curlew", *sys.argv[1:]])


if __name__ == "__main__":
    main()
