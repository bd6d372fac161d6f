"""Stores for weights: one interface, in a folder, on S3 or on FastDFS."""
