"""Runs extensions: turns, timers and outside work."""
