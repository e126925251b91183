"""The far side of `process.call`. Its imports count toward cold starts, so it has few."""

import importlib
import pickle
import sys

if __name__ == "__main__":
    with open(sys.argv[1], "r+b") as exchange:  # noqa: PTH123
        module, function, arguments = pickle.load(exchange)
        value = getattr(importlib.import_module(module), function)(**arguments)
        exchange.seek(0)
        pickle.dump(value, exchange)
