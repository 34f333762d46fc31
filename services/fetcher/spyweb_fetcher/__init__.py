"""All outbound traffic: pages, proxies and alerts."""
