"""Finding, fetching and running the models. Each loads on first use, once per process."""
