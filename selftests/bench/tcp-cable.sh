#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# TCP between the two ports of the model, whose wire runs at 200 Mb/s.
. "$(dirname "$0")/lib.sh"

heading "TCP across a 200 Mb/s cable" ''
figure "eth0 to eth1, Mb/s" '>=170' \
	"report '.tcp | select(.cable.crossed) | .goodput_bps / 1e6' \
		tcp eth0 --to eth1 --time 1" 2
