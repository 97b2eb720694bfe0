"""Friend lists, presence and blocking."""
