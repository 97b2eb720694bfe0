"""Tests that every store and every protocol must pass. Unlike the rest of the test kit, they need pytest."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.protocol", f"{__name__}.store")

from .protocol import ProtocolContract  # noqa: E402
from .store import StoreContract  # noqa: E402

__all__ = ["ProtocolContract", "StoreContract"]
