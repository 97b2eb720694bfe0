"""The games that come with Reynard. Installed as `reynard.games`."""
