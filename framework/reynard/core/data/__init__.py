"""Game data: which values are allowed, and how they are encoded, decoded and compared."""
