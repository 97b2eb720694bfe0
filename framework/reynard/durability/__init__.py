"""Saves durable rooms, and restores them after a restart."""
