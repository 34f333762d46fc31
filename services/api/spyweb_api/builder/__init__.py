"""The job builder: from a URL to a job."""
