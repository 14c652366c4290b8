# SPDX-License-Identifier: GPL-2.0
"""kept.py REPORT FILE...: "report --json" must hold every value of each file.

jq cannot tell, because it rounds a time in nanoseconds to 53 bits.
"""
import json
import pathlib
import sys


def losses(saved, shown, path):
    if isinstance(saved, dict) and isinstance(shown, dict):
        for key, value in saved.items():
            if key in shown:
                yield from losses(value, shown[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is missing"
    elif isinstance(saved, list) and isinstance(shown, list) and len(saved) == len(shown):
        for i, pair in enumerate(zip(saved, shown)):
            yield from losses(*pair, f"{path}[{i}]")
    elif saved != shown or isinstance(saved, bool) != isinstance(shown, bool):
        yield f"{path} was {saved!r:.80} and is {shown!r:.80}"


report, *files = (json.loads(pathlib.Path(name).read_text()) for name in sys.argv[1:])
sys.exit("\n".join(losses(files, report["results"], "results")) or 0)
