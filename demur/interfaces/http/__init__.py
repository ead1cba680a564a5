"""`demur serve`: Memory's calls over HTTP, and the page where people settle disputes."""
