# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the sizes are for the caller
#
# For tests of the 10GbE model itself: floods by pktgen from eth0 to eth1, and
# what they do to the driver's counters. Needs traffic.sh.

# How many frames of 1,500 bytes fit. The driver refills a ring 16 at a time.
RING_LEAST=496
RING_MOST=511
# With several queues, an 82599 gives a part of its FIFO to Flow Director.
FIFO=$(((LAB_NIC == 82599 && $(nproc) > 1 ? 448 : 512) * 1024 / 1500))

declare -A before=() now=()

read_counters() {
	now=([eth0]=$(ethtool -S eth0) [eth1]=$(ethtool -S eth1))
}

mark() {
	model_mark
	read_counters
	before=([eth0]=${now[eth0]} [eth1]=${now[eth1]})
}

# rise PORT.COUNTER: from mark to the last read_counters.
rise() {
	local line=" ${1#*.}: ([0-9]+)" first

	[[ ${before[${1%.*}]} =~ $line ]] || fail "no counter '$1'"
	first=${BASH_REMATCH[1]}
	[[ ${now[${1%.*}]} =~ $line ]]
	echo $((BASH_REMATCH[1] - first))
}

# has_risen PORT.COUNTER LEAST
has_risen() {
	read_counters
	(($(rise "$1") >= $2))
}

# flood COUNT: one flow of 1,500-byte frames, as fast as eth0 takes them.
flood() {
	pktgen_send eth0 "$1" 1500 0
}

both_up() {
	has eth0 carrier 1 && has eth1 carrier 1
}

# pause_off PORT rx|tx
pause_off() {
	defer wait_for both_up
	defer ethtool -A "$1" "$2" on
	ethtool -A "$1" "$2" off
	wait_for both_up
}

# The names of the port's counts that have risen since the mark.
counts_hit() {
	paste <(model_counts "$1") "$TMP/.counts.$1" <(printf '%s\n' "${MODEL_COUNTS[@]}") |
		awk '$1 != $2 { print $3 }' | xargs
}
