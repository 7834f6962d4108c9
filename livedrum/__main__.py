"""Runs the command as `python -m livedrum`."""

import sys

from livedrum.cli import main

sys.exit(main())
