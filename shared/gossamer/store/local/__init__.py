"""The laptop backend: SQLite, files, and a queue in memory."""
