"""Rooms that survive a crash: their stored form, saving, and restoring."""
