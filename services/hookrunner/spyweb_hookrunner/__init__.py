"""Runs the rounds of jobs that have Lua hooks."""
