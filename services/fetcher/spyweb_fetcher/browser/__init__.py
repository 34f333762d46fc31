"""Chromium: a pool for `render`, and the browsers of scripts. Imported on first use."""
