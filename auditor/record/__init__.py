"""A run's folder: names, journal, receipts and manifests."""
