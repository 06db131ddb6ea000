"""A bubblewrap sandbox in which everything writable is in memory, so nothing is left to clean up."""
