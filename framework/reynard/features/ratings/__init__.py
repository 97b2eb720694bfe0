"""Elo ratings and leaderboards."""
