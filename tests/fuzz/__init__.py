"""Fuzzes every parser of ours. docs/contributing/fuzzing.md says how."""
