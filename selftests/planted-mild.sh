#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The same limits as planted.sh, each at its second strength.
MILD=1
. "$(dirname "$0")/planted.sh"
