"""Measures a real server process on loopback. docs/performance.md has the method and the figures."""
