"""Watches a running server: its load, its readiness, its metrics, a stuck handler and the garbage collector."""
