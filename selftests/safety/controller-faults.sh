#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The controller's own faults and limits: afterwards the host is as it was.
# shellcheck disable=SC2016 # another shell expands it
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

test_full_disk_keeps_the_older_file() {
	mkdir /run/small
	mount -t tmpfs -o size=8k small /run/small
	defer umount /run/small
	echo older >/run/small/result
	echo filler >/run/small/filler
	expect_exit 1 wirerate send eth0 --dst-mac "$MAC1" -n 5 --save /run/small/result
	expect_match '5 frames.*No space'
	expect_equal "$(</run/small/result.prev) $(echo /run/small/*)" \
		'older /run/small/filler /run/small/result.prev'
	expect_exit 1 wirerate report "$SELFTESTS/formats/1.0-send.json" --html /run/small/result
	expect_match 'No space'
	expect_equal "$(</run/small/result.prev)" older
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

# The page is larger than a pipe holds, so its reader goes in the middle.
test_closed_pipe_while_saving() {
	local saved=$SELFTESTS/formats/1.0-tcp.json

	expect_exit 1 wirerate report "$saved"{,,,,}{,,,,} --html >(read -r)
	expect_match 'b/s.*cannot write.*Broken pipe'
}

# An emulated second does a tenth of the work of a real one, at the most.
capped() (
	ulimit -v 150000 -t 10
	exec wirerate "$@"
)

# size-limits.sh has the limits that need no port.
test_limits_are_refused_in_little_memory() {
	local cpus

	printf -v cpus '0,%.0s' {1..512}
	expect_refusal '1024 workers' capped send eth0 eth1 --dst-mac "$MAC1" \
		--queues 0 --cpus "${cpus}0"

	# The file's zeros are never read.
	make_pcap small 1 60
	cp "$TMP/small" /run/large
	truncate -s $(((1 << 30) + 1)) /run/large
	expect_refusal '1 GiB' capped send eth0 --pcap /run/large
	truncate -s 1G /run/large
	expect_refusal "'second'.*1 GiB" capped send eth0 --profile \
		<(printf '[first]\npcap=%s\n[second]\npcap=/run/large\n' "$TMP/small")
}

test_pools_leave_half_of_the_memory() {
	expect_exit 1 wirerate send eth0 --dst-mac "$MAC1" --size 64-1518 \
		--queues 0 --cpus "$(printf '0,%.0s' {1..400})0"
	expect_match 'free memory'
	wait_for is_idle
}

# load_fails REGEX [TEXT]: with a modprobe that prints the text, or the real one.
load_fails() {
	if (($# > 1)); then
		printf '#!/bin/sh\necho "modprobe: ERROR: %s" >&2\nexit 1\n' "$2" >/run/modprobe
		chmod +x /run/modprobe
		mount --bind /run/modprobe /sbin/modprobe
	fi
	run wirerate send eth0 --dst-mac "$MAC1" -n 1
	(($# == 1)) || umount /sbin/modprobe
	expect_equal "$STATUS" 1
	expect_match "$1"
}

test_module_that_cannot_load_says_why() {
	local rejected="could not insert 'wirerate': Key was rejected by service" key

	rmmod wirerate
	defer insmod "$WIRERATE_MODULE"
	load_fails 'not installed for this kernel'
	mount -t tmpfs keys /var/lib
	defer umount /var/lib
	load_fails 'rejected its signature.*no key of DKMS' "$rejected"
	for key in /var/lib/{dkms/mok.pub,shim-signed/mok/MOK.der}; do
		install -D /dev/null "$key"
		load_fails "rejected its signature.*--import $key'" "$rejected"
		rm "$key"
	done
}

# A macvlan in another namespace shows only as an address in the port's filter.
host_state() {
	local line file

	while read -r line; do
		[[ $line != *qdisc* ]] || line=${line%%<*}${line#*>} line=${line%% state *}
		echo "$line"
	done < <(ip -d -batch - <<<$'address\nroute show table all\nrule\nnetns')
	bridge fdb
	for file in /proc/irq/*/smp_affinity; do
		read -r line <"$file" && echo "$line"
	done
}

has_no_controller() {
	local file name

	for file in /proc/[0-9]*/comm; do
		read -r name 2>/dev/null <"$file" || continue
		[[ $name != @(wirerate|exe) ]] || return 1
	done
}

is_restored() {
	is_idle && has_no_controller && [[ $(host_state) == "$1" ]]
}

is_promiscuous() {
	(($(<"/sys/class/net/$1/flags") & 0x100))
}

# The far host is this one, reached by a shell that notes its process.
make_rsh() {
	printf '%s\n' '#!/bin/sh' 'echo $$ >/run/far.pid' shift 'exec "$@"' >/run/rsh
	chmod +x /run/rsh
}

# The victim is a lone controller, or the near or far one of two. Stage 0 is the
# pause after the ports are readied, and each other begins with a line.
# interrupt STAGE lone|near|far SIGNAL COMMAND OPTION...
interrupt() {
	local to=(--to far:eth1 --rsh /run/rsh) victim status=0 lines line

	echo "stage $1: $3 for the $2 controller"
	[[ $2 != lone ]] || to=(--to eth1)
	exec {lines}< <(exec wirerate "$4" eth0 "${to[@]}" --link 10M --json-stream "${@:5}")
	PID=$! victim=$!
	(($1)) || wait_for is_promiscuous eth1
	while (($1)) && read -r -u "$lines" line && [[ $line != *"\"step\":$1,"* ]]; do :; done
	sleep 0.1
	[[ $2 != far ]] || victim=$(</run/far.pid)
	kill -"$3" "$victim"
	line=$(tail -n 1 <&"$lines")
	exec {lines}<&-
	wait "$PID" || status=$?
	case $2:$3 in
	far:*) expect_match '^1 .*"ok":false.*"message":"[^"]*far' "$status $line" ;;
	*:TERM) expect_match '^1 .*"ok":false.*"message":"[^"]*interrupted' "$status $line" ;;
	*) expect_equal $status 137 ;;
	esac
}

# interrupt_each_stage STAGES COMMAND OPTION...
interrupt_each_stage() {
	local before stage way ways=(lone:KILL)

	[[ -z ${TEST_DEEP:-} ]] || ways+=(lone:TERM near:KILL far:TERM far:KILL)
	make_rsh
	# A flood would only cost time.
	set_wire 20
	before=$(host_state)
	for stage in $1; do
		for way in "${ways[@]}"; do
			interrupt "$stage" "${way%:*}" "${way#*:}" "${@:2}" --time 500ms
			wait_for is_restored "$before"
			wait_for is_up eth0
			wait_for is_up eth1
		done
	done
}

# Without loss or --full, steps 2 and 4 only read the trial of step 1.
test_validate_is_killed() {
	interrupt_each_stage "1 ${TEST_DEEP:+0 3 5 6}" validate --size 1518
}

test_compare_is_killed() {
	interrupt_each_stage "2 ${TEST_DEEP:+0 1 3 4 5 6 7}" compare --flows 2
}

QUICK=(full_disk_keeps_the_older_file validate_is_killed)
