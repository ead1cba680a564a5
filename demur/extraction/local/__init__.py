"""The default extractor: statements from the dependency parse and the ontology."""
