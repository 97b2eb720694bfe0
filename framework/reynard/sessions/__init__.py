"""One client's requests: login, order, dispatch and resume."""
