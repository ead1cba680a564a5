"""Records, scopes, validity, the ontology and errors: what every other layer shares."""
