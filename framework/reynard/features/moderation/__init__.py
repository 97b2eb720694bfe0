"""Keeping order: sanctions, announcements, a word filter and a flood limit."""
