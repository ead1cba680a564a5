"""An open store, its one transaction, and what every use case shares."""
