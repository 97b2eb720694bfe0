import io
from contextlib import redirect_stderr

import atheris

# Once for all targets, since it takes seconds. It names every module on the way.
with redirect_stderr(io.StringIO()), atheris.instrument_imports(include=["reynard"]):
    from .cli import main

main()
