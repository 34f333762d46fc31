"""The SQL of each subject. Every function runs on a database thread."""
