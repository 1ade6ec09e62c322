"""Responds to each line [module, function, arguments] with a line {value, output}: the call's milliseconds and result."""

import importlib
import json
import sys
import time

for line in sys.stdin:
    module, name, arguments = json.loads(line)
    function = getattr(importlib.import_module(module), name)
    start = time.perf_counter()
    output = function(*arguments)
    print(json.dumps({"value": (time.perf_counter() - start) * 1000, "output": output}), flush=True)
