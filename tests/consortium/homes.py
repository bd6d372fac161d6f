from fedkg.consortium import steps


def make_home(folder, member, address=None):
    graph = folder / "graph.csv"
    graph.write_text("head,relation,tail\na,requires,b\n")
    options = {"context": "none", "release": "schools"}
    return steps.init(folder / member, member, address or f"{member}.example", graph, **options)
