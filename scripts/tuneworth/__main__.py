"""`python -m tuneworth` is the `tuneworth` command."""

import sys

from tuneworth.cli import main

sys.exit(main())
