"""`reynard load`: many scripted clients, and what they measured."""
