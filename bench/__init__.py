"""Measures spyweb against a peer that does the same work in the same run."""
