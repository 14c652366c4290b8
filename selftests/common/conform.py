# SPDX-License-Identifier: GPL-2.0
"""conform.py FILE...: holds each file that is a result to the schema."""
import json
import pathlib
import sys

import jsonschema

SCHEMA = pathlib.Path(__file__).parents[2] / "docs/result.schema.json"
schema = json.loads(SCHEMA.read_text())
# Readers must allow for new keys, but every key of ours has to be described.
for definition in schema["$defs"].values():
    definition["additionalProperties"] = False
validator = jsonschema.Draft202012Validator(schema)


def described(command):
    cases = (case for case in schema["allOf"][1:]
             if command in case["if"]["properties"]["command"]["enum"])
    return set(schema["properties"]).union(*(case["then"]["properties"] for case in cases))


faults = 0
for path in sys.argv[1:]:
    try:
        result = json.loads(pathlib.Path(path).read_text())
    except ValueError:
        continue
    if isinstance(result, dict) and "command" in result:
        for key in set(result) - described(result["command"]):
            print(f"# {path}: the schema lacks '{key}'")
            faults += 1
        for error in validator.iter_errors(result):
            print(f"# {path}: {list(error.absolute_path)}: {error.message[:200]}")
            faults += 1
sys.exit(faults > 0)
