"""The admin console: its page, and the JSON API under it."""
