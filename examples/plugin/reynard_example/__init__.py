"""Example plug-ins for Reynard. The entry points in pyproject.toml make the server find them."""
