"""Writes docs/reference/generated/ from the code. `make reference` runs it."""
