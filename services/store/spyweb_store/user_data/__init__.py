"""What scripts keep in the database: values by key, and tables of their own."""
