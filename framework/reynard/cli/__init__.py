"""The `reynard` command. A subcommand imports what is slow only when it runs."""
