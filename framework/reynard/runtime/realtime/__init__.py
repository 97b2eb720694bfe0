"""Ticks, and the inputs that they consume."""
