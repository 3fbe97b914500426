import sys

from pytest_llmeval.cli.main import main

sys.exit(main())
