"""Loads extensions, dispatches to them, and gives them the API."""
