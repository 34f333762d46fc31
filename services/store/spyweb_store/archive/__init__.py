"""What the gateway reads: records, searches and deliveries."""
