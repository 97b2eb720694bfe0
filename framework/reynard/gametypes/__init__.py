"""The types of what a game's clients send and receive. `describe.py` finds them, and a language has a printer."""
