#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The controller's own faults and limits: afterwards the host is as it was.
# shellcheck disable=SC2016 # another shell expands it
. "$(dirname "$0")/lib.sh"
. "$SELFTESTS/common/traffic.sh"

test_full_disk_keeps_the_older_file() {
	mkdir /run/small
	mount -t tmpfs -o size=8k small /run/small
	defer umount /run/small
	echo older >/run/small/result
	echo filler >/run/small/filler
	expect_exit 1 wirerate send eth0 --dst-mac "$MAC1" -n 5 --save /run/small/result
	expect_match '5 frames.*No space'
	expect_equal "$(</run/small/result) $(echo /run/small/*)" \
		'older /run/small/filler /run/small/result'
	expect_refusal /absent/ wirerate send eth0 --dst-mac "$MAC1" --save /absent/x
}

test_closed_pipe_ends_the_run() {
	local status=0

	wirerate send eth0 --dst-mac "$MAC1" -r 10pps -t 10m --interval 50ms \
		--json-stream --save "$TMP/result" | read -r || status=$?
	expect_equal $status 1
	expect_json '.ports[0].tx.frames > 0' "$TMP/result"
	is_idle
}

capped() (
	ulimit -v 150000
	exec wirerate "$@"
)

test_limits_are_refused_in_little_memory() {
	local to=(eth0 --dst-mac "$MAC1")

	expect_refusal NUL capped send "${to[@]}" --profile /dev/zero
	expect_refusal '1 MiB' capped send "${to[@]}" --profile <(yes '')
	expect_refusal 4096 capped import-pktgen <(yes | tr -d '\n')
	expect_refusal '256 streams' capped send "${to[@]}" --profile <(printf '[s%d]\n' {0..256})
	expect_refusal '64 streams' capped send "${to[@]}" --profile <(printf '[s%d]\n' {0..64})
	expect_refusal 16384 capped send "${to[@]}" --size 64:999983,65:2
	expect_refusal '16 labels' capped send "${to[@]}" --mpls "$(printf '%s,' {16..31})32"
	expect_refusal 4096 capped tcp 127.0.0.1 --flows 4097
}

test_pools_leave_half_of_the_memory() {
	expect_exit 1 wirerate send eth0 --dst-mac "$MAC1" --size 64-1518 \
		--queues 0 --cpus "$(printf '0,%.0s' {1..400})0"
	expect_match 'free memory'
	wait_for is_idle
}

host_state() {
	ip -d link | sed -E 's/(state|mode) [A-Z]+//g; s/NO-CARRIER,|,LOWER_UP//'
	ip address | grep inet
	ip route show table all
	ip rule
	ip netns
	cat /proc/irq/*/smp_affinity
}

is_restored() {
	is_idle && [[ $(host_state) == "$1" ]]
}

has_reported() {
	(($(grep -c . "$TMP/started.out") >= $1)) || is_gone "$PID"
}

# interrupt_each_stage COMMAND STAGES OPTION...
interrupt_each_stage() {
	local before stage signal stages=(2) signals=(KILL)

	[[ -z ${TEST_DEEP:-} ]] || { mapfile -t stages < <(seq "$2") && signals+=(TERM); }
	before=$(host_state)
	for stage in "${stages[@]}"; do
		for signal in "${signals[@]}"; do
			: >"$TMP/started.out"
			start "$1" eth0 --to "${TO:-eth1}" --time 300ms --json-stream "${@:3}"
			wait_for 120 has_reported "$stage"
			sleep 0.2
			kill -"$signal" "$PID" || true
			wait "$PID" || true
			wait_for is_restored "$before"
			wait_for is_up eth0
		done
	done
}

test_validate_is_killed() {
	interrupt_each_stage validate 6 --size 1518
}

test_compare_is_killed() {
	interrupt_each_stage compare 6
}

if [[ ${TEST_DEEP:-} ]]; then
	test_with_a_far_end() {
		printf '%s\n' '#!/bin/sh' shift 'exec "$@"' >/run/rsh
		chmod +x /run/rsh
		TO=far:eth1 interrupt_each_stage validate 3 --size 1518 --rsh /run/rsh
	}
fi
