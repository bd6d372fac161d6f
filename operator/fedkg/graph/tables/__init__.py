"""Graphs kept as tables: CSV, TSV and workbooks."""
