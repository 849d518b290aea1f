"""On the PYTHONPATH, this makes the processes that a test starts train logistic regression alone.

It waits until the library is imported, which most of them must never do.
"""

import sys
from importlib.machinery import PathFinder


class LightModelFinder:
    @staticmethod
    def find_spec(name, path, target=None):
        if name != "pruning.robust.classifier":
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def load_and_lighten(module):
            load(module)
            module.RobustClassifier._candidates = lambda self, X: [module.Linear]
            sys.modules["pruning.robust.splits"].Splits.suits = lambda data: False

        spec.loader.exec_module = load_and_lighten
        return spec


sys.meta_path.insert(0, LightModelFinder)
