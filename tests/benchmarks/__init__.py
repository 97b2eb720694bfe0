"""Measures a real server process on loopback. docs/operations/performance.md has the method and the figures."""
