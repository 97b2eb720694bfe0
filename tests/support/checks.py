from contextlib import contextmanager

import pytest

from reynard import Refusal


@contextmanager
def refused(code):
    with pytest.raises(Refusal) as caught:
        yield caught
    assert caught.value.code == code, caught.value


def oneZone(extensions=None, limits=None, **zone):
    """A configuration with the zone `test`. `extensions` maps names to classes."""
    uses = {name: {"use": cls} for name, cls in (extensions or {}).items()}
    return {"limits": limits, "zones": {"test": {"extensions": uses, **zone}}}


def outline(client):
    """What a client has received, as one word each."""
    return [each.get("msg") or each.get("event") or ("error" if "error" in each else "ok") for each in client.received]
