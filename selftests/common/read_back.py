#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Prints as JSON what Python's own parsers find in a report's file.

read_back.py FILE.csv   a list of rows, each by its columns' names
read_back.py FILE.xml   a list of test suites, each with its cases
"""
import csv
import json
import sys
from xml.etree import ElementTree


def read_case(case):
    problem = next((e for e in case if e.tag in ("failure", "error")), None)
    return {**case.attrib,
            "output": case.findtext("system-out", ""),
            "body": "" if problem is None else problem.text,
            "state": "pass" if problem is None else problem.tag,
            "message": "" if problem is None else problem.get("message")}


def read_suite(suite):
    return {**suite.attrib,
            "properties": {p.get("name"): p.get("value")
                           for p in suite.iter("property")},
            "cases": [read_case(case) for case in suite.iter("testcase")]}


if sys.argv[1].endswith(".csv"):
    with open(sys.argv[1], newline="", encoding="utf-8") as file:
        print(json.dumps(list(csv.DictReader(file, strict=True))))
else:
    print(json.dumps([read_suite(s) for s in ElementTree.parse(sys.argv[1]).getroot()]))
