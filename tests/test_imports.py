"""No module is part of an import cycle, not even one that only the type checker follows."""

from graphlib import TopologicalSorter

import grimp


def test_the_modules_can_be_put_in_an_order_in_which_each_imports_only_earlier_ones():
    graph = grimp.build_graph("reynard", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("reynard.core.model") < order.index("reynard.runtime.turn") < order.index("reynard.app.server")
