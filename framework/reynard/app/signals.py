"""Keeps the signals that ask for a reload or a restart from killing a server that has no handlers for them yet."""

import signal

# Windows has neither.
_HELD = {getattr(signal, name) for name in ("SIGHUP", "SIGUSR2") if hasattr(signal, name)}


def holdSignals() -> None:
    """They wait for `releaseSignals`, also across an `exec`."""
    if _HELD:
        signal.pthread_sigmask(signal.SIG_BLOCK, _HELD)


def releaseSignals() -> None:
    """Once the handlers are in place. One that has none does nothing."""
    if _HELD:
        for number in _HELD:
            if signal.getsignal(number) == signal.SIG_DFL:
                # Child processes would inherit SIG_IGN.
                signal.signal(number, lambda number, frame: None)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _HELD)
