"""Fuzzes every parser of ours. docs/fuzzing.md says how."""
