"""The project folder: jobs as their files describe them, and the files that services use."""
