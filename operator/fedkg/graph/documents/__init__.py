"""Graphs kept as documents: RDF, GraphML and CASE."""
