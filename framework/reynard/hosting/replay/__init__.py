"""Recordings of rooms. `reynard.testing` plays them back."""
