import sys

from pytest_llmeval.tools.main import main

sys.exit(main())
