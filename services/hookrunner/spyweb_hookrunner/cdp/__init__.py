"""The `cdp` global. The browsers themselves run in a fetcher."""
