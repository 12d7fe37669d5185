"""``python -m pcnn_fast`` is the ``pcnn-fast`` command."""

import sys

from pcnn_fast.cli import main

if __name__ == "__main__":
    sys.exit(main())
