"""Matchmaking across the nodes of a cluster."""
