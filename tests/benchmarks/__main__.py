import sys

from . import cli
from .compare import cli as compare

if sys.argv[1:2] == ["compare"]:
    compare.main(sys.argv[2:], prog_name="python -m benchmarks compare")
else:
    cli.main(prog_name="python -m benchmarks")
