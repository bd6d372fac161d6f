from tests.report.pages import chromium, graph, show, visit

__all__ = ["chromium", "graph", "show", "visit"]
