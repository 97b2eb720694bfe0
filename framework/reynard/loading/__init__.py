"""Imports, verifies, reloads and migrates games' code."""
