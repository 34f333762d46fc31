"""What every service shares: the job model, the Protocols, the pipeline and RPC."""
