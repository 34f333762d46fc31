"""From a page to the jobs that could watch it."""
