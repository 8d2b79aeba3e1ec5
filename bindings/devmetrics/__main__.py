import sys

from devmetrics.cli import main

sys.exit(main())
