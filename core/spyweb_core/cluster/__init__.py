"""Carries the Protocols over NATS. Only `spyweb serve` and `spyweb status` import this."""
