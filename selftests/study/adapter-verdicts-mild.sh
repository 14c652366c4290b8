#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The same limits as adapter-verdicts.sh, each at its second strength.
MILD=1
. "$(dirname "$0")/adapter-verdicts.sh"
