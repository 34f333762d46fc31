"""What a page, or a whole round, says of the items that a job knows."""
