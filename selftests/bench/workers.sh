#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# More workers must not make a frame dearer. The clock sums over all CPUs.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/senders.sh"

FLOOR=481

# workers_cost N: each has a CPU and a queue of its own.
workers_cost() {
	wirerate_cost --cpus "0-$(($1 - 1))" --queues "0-$(($1 - 1))"
}

# Within 10% of one worker's cost, as a ratio of that cost to ours.
heading "ixgbe, against one worker" one
versus "2 workers" 0.91..1.11 "workers_cost 2" "workers_cost 1"
versus "4 workers" 0.91..1.11 "workers_cost 4" "workers_cost 1"

heading "ixgbe, against tuned pktgen" pktgen
versus "1 worker" - "workers_cost 1" "pktgen_unique 64"
versus "2 workers" - "workers_cost 2" "pktgen_unique 64"
versus "4 workers" - "workers_cost 4" "pktgen_unique 64"
