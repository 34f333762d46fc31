"""All state: the database and the project's files."""
