"""Records the turns of rooms. `reynard.testing` plays them back."""
