# SPDX-License-Identifier: GPL-2.0
"""same_figures.py TEXT PAGE: fails, naming them, on figures that only one has."""

import html
import re
import sys

FIGURE = re.compile(
    r"\d+(?:[.,:-]\d+)*(?:%| (?:[numkKMGT]?(?:s|b/s|pps|iB|B|T/s))\b)?"
)
NOT_PROSE = re.compile(r"<(head|figure)\b.*?</\1>|<[^>]*>", re.DOTALL)


def read(path):
    with open(path, encoding="utf-8") as file:
        return file.read()


def main():
    text = set(FIGURE.findall(read(sys.argv[1])))
    page = set(FIGURE.findall(html.unescape(NOT_PROSE.sub("\n", read(sys.argv[2])))))
    for figure in sorted(text - page):
        print("only in the text:", figure)
    for figure in sorted(page - text):
        print("only in the page:", figure)
    return text != page


sys.exit(main())
