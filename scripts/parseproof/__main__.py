import sys

from parseproof.cli import main

sys.exit(main())
