# SPDX-License-Identifier: GPL-2.0
"""conform.py FILE...: holds each file that is a result to the schema."""
import json
import pathlib
import sys

import jsonschema

SCHEMA = pathlib.Path(__file__).parents[2] / "docs/result.schema.json"
validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()))
faults = 0
for path in sys.argv[1:]:
    try:
        result = json.loads(pathlib.Path(path).read_text())
    except ValueError:
        continue
    if isinstance(result, dict) and "command" in result:
        for error in validator.iter_errors(result):
            print(f"# {path}: {list(error.absolute_path)}: {error.message[:200]}")
            faults += 1
sys.exit(faults > 0)
