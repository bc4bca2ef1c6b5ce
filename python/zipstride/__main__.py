"""`python -m zipstride check`."""

import sys

from ._check import main

sys.exit(main())
