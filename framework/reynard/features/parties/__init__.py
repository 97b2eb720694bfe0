"""Parties: friends who queue together and land on one team."""
