"""The REST gateway and the dashboard."""
