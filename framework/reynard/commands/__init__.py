"""Commands of `reynard`, a module each. They import what is slow only when they run."""
