"""Edits of job files, on behalf of the gateway."""
