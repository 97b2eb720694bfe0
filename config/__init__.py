"""The demo's configuration. Installed as `reynard.demo`."""
