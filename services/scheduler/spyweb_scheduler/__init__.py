"""Decides what is due: rounds and deliveries."""
