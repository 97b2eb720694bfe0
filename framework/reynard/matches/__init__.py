"""The life of a match in a room: seats, the start, bots, the result and a rematch."""
