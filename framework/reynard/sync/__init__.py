"""Keeps each client's copy of its view up to date."""
