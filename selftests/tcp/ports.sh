#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "tcp DEV --to PORT": on one host, through --rsh, and through a real sshd.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/veth.sh"
. "$SELFTESTS/common/ssh.sh"

host_state() {
	ip -batch - <<-END
		address
		route show table all
		rule
		neighbour
	END
	/run/lab/busybox grep -r . /proc/irq/*/smp_affinity_list \
		/proc/sys/net/ipv4/{conf/{all,eth?},tcp_?mem} /proc/net/dev_mcast
	echo /sys/class/net/eth?/upper_* /run/wirerate/*
}

state_is() {
	[[ $(host_state) == "$1" ]]
}

# irq_cpus PORT
irq_cpus() {
	echo "$(<"/proc/irq/$(<"/sys/class/net/$1/device/irq")/smp_affinity_list")"
}

# Sets RSH, which notes its arguments and runs the command in "far".
make_rsh() {
	make_far_host
	RSH=$TMP/rsh
	printf '#!/bin/sh\necho "$*" >%s\nshift\nexec ip netns exec far "$@"\n' \
		"$TMP/rsh.args" >"$RSH"
	chmod +x "$RSH"
}

test_frames_are_on_the_cable_and_the_host_is_untouched() {
	local before frames

	# Even the addresses that the test uses may be the host's own.
	ip address add 198.18.0.2/24 dev eth0
	defer ip address flush dev eth0
	before=$(host_state)
	capture_start eth0 96
	expect_exit 0 wirerate tcp eth0 --to eth1 --pattern rr --size 777 \
		--time 0.5 --irq-cpus 1 --json
	expect_equal "$(host_state)" "$before"
	capture_stop eth0
	frames=$(on_host tshark -n -r "$TMP/eth0.pcap" -Y 'tcp.len == 777' | wc -l)
	expect_json ".tcp | .transactions > 0 and .cable.crossed and
		($frames - .transactions | . >= 0 and . < 10) and
		.near.port.irq_cpus == [1] and .near.cpus != .far.cpus"
}

test_ipv6_crr_and_the_hosts_tuning() {
	echo 0 >/proc/sys/net/ipv4/tcp_timestamps
	defer sysctl -qw net.ipv4.tcp_timestamps=1
	expect_exit 0 wirerate tcp eth0 --to eth1 -6 --pattern crr -t 0.5 --json
	expect_json '.tcp | .ip_version == 6 and .transactions > 0 and
		.near.socket.mss_bytes == 1440 and .far.socket.timestamps == false'
}

test_signal_puts_everything_back() {
	local before

	before=$(host_state)
	start_tcp eth0 --to eth1 --pattern rr --irq-cpus 1
	expect_equal "$(irq_cpus eth0) $(irq_cpus eth1)" '1 1'
	expect_exit 1 wirerate tcp eth0 --to eth1 --irq-cpus 0
	expect_match 'another wirerate'
	kill -TERM "$PID"
	finish 1
	expect_json '.tcp.transactions > 0'
	expect_equal "$(host_state)" "$before"
}

test_next_start_undoes_a_kill() {
	local before

	before=$(host_state)
	start_tcp eth0 --to eth1 --pattern rr --irq-cpus 1
	kill -9 "$PID"
	wait_for is_gone "$PID"
	expect_equal "$(irq_cpus eth0)" 1
	expect_exit 0 wirerate sockets --time 1ms
	wait_for state_is "$before"
}

test_cable_pulled() {
	defer wait_for is_up eth0
	defer set_cable eth0 on
	start_tcp eth0 --to eth1 --pattern rr
	set_cable eth0 off
	finish 1
	expect_json '.tcp.transactions > 0 and
		.error.message == "eth0 lost its carrier"'
	expect_exit 1 wirerate tcp eth0 --to eth1
	expect_match 'no carrier'
}

has_dropped() {
	[[ $(tc -s qdisc show dev "$1") =~ dropped\ [1-9] ]]
}

test_interrupt_while_connecting_blames_no_cable() {
	tc qdisc add dev eth0 root netem loss 100%
	defer tc qdisc del dev eth0 root
	start tcp eth0 --to eth1 --json
	wait_for has_dropped eth0
	kill -INT "$PID"
	finish 1
	expect_json '.error.message == "interrupted"'
}

test_refusals() {
	expect_refusal 'near port too' wirerate tcp eth0 --to eth0
	expect_refusal "no port 'eth9'" wirerate tcp eth0 --to eth9
	expect_exit 1 setpriv --bounding-set=-all wirerate tcp eth0 --to eth1
	expect_match 'needs root'
	ip route add default dev eth1
	defer ip route del default
	expect_refusal 'default route' wirerate tcp eth0 --to eth1
	expect_exit 0 wirerate tcp eth0 --to eth1 --force --pattern rr -t 0.3
}

test_rsh_uses_the_ports_addresses() {
	make_rsh
	expect_exit 0 wirerate tcp near0 --to 'me@[2001:db8::2]:far0' \
		--rsh "$RSH" --time 0.3 --json
	expect_json ".tcp | .bytes > 0 and .local == \"$NEAR\" and
		.remote == \"$FAR\" and .far.port.dev == \"far0\""
	expect_equal "$(<"$TMP/rsh.args")" 'me@2001:db8::2 wirerate serve --stdio'
}

# shellcheck disable=SC2016 # these must never be expanded
test_names_are_never_code_or_options() {
	make_rsh
	expect_refusal 'host' wirerate tcp near0 --to=-oProxyCommand=x:far0 \
		--rsh "$RSH"
	expect_refusal 'host' wirerate tcp near0 --to '$(id):far0' --rsh "$RSH"
	[[ ! -e $TMP/rsh.args ]]
	expect_refusal "far: there is no port '\`id\`;'" wirerate tcp near0 \
		--to 'far:`id`;' --rsh "$RSH"
	expect_equal "$(<"$TMP/rsh.args")" 'far wirerate serve --stdio'
}

test_a_login_may_print_and_need_sudo() {
	local to=(tcp near0 --to far:far0 --rsh "$TMP/login" --pattern rr -t 1 --json)

	make_far_host
	cat >"$TMP/login" <<-'END'
		#!/bin/sh
		printf 'Welcome\n\033[1m{"no": "reply"}'
		shift
		[ "$1" = sudo ] && shift 2 || set -- setpriv --bounding-set=-all "$@"
		exec ip netns exec far "$@"
	END
	chmod +x "$TMP/login"
	expect_exit 0 wirerate "${to[@]}"
	expect_json '.tcp.transactions > 0'

	add_bare_cable
	to=(send bare0 --to far:bare1 --rsh "$TMP/login" --count 10 --json)
	expect_exit 1 wirerate "${to[@]}"
	expect_match "far: not permitted.*--wirerate-path 'sudo wirerate'"
	expect_exit 0 wirerate "${to[@]}" --wirerate-path "sudo -n $BUILD/wirerate"
	expect_port '.rx.frames == 10'
	expect_exit 1 wirerate "${to[@]}" --wirerate-path 'yes --'
	expect_match 'printed over 64 KiB'
	expect_refusal 'not a command' wirerate "${to[@]}" --wirerate-path=-oProxyCommand=x
}

test_sshd() {
	make_sshd
	add_bare_cable
	expect_refusal 'far0 carries ssh.*TCP connection' \
		wirerate tcp near0 --to "root@$FAR:far0" --rsh "$RSH"
	expect_exit 1 wirerate tcp bare0 --to "$FAR:bare1" --rsh "$RSH -p 23"
	expect_match "cannot start 'wirerate serve --stdio'.*Connection refused"

	# Ctrl-C reaches the whole process group, ssh included.
	set -m
	start_tcp bare0 --to "$FAR:bare1" --rsh "$RSH"
	kill -INT -- "-$PID"
	finish 1
	expect_json '.error.message == "interrupted" and
		(.tcp | .far.received_bytes > 0 and .remote == "198.18.0.2")'
}

far_is_quiet() {
	local before

	before=$(counter bare0 rx_packets)
	sleep 0.5
	[[ $(counter bare0 rx_packets) == "$before" ]]
}

# Learning frames come first, so wait for the run itself.
far_is_sending() {
	! is_gone "$PID" || fail "it ended: $(cat "$TMP"/started.*)"
	[[ $(<"$TMP/started.err") == *pps* ]] && ! far_is_quiet
}

test_raw_frames_both_ways_over_ssh() {
	local send=(send bare0 --to "$FAR:bare1" --duplex --json)

	make_sshd
	add_bare_cable
	send+=(--rsh "$RSH")
	expect_exit 0 wirerate "${send[@]}" --count 100
	expect_json ".ports | map(.dev) == [\"bare0\", \"bare1\"] and
		.[0].rx.host == \"$FAR\" and .[1].host == \"$FAR\" and
		all(.tx.frames == 100 and .rx.frames == 100 and .rx.lost == 0 and
			.rx.latency_ns == null)"
}

test_far_frames_stop_when_the_controller_does() {
	make_sshd
	add_bare_cable
	expect_refusal 'far0 carries ssh.*TCP connection' \
		wirerate send bare0 --to "$FAR:far0" --duplex --rsh "$RSH"

	# The lease is 4 s; the rest allows for a slow guest.
	start send bare0 --to "$FAR:bare1" --duplex --rate 500pps --rsh "$RSH" \
		--time 10m --json
	wait_for 60 far_is_sending
	kill -STOP "$PID"
	wait_for 8 far_is_quiet
	kill -CONT "$PID"
	finish 1
}

test_far_frames_stop_when_ssh_is_cut_off() {
	make_sshd
	add_bare_cable
	start send bare0 --to "$FAR:bare1" --duplex --rate 500pps --rsh "$RSH" \
		--time 10m --json
	wait_for 60 far_is_sending
	tc qdisc add dev near0 root netem loss 100%
	defer tc qdisc del dev near0 root
	wait_for 8 far_is_quiet
	wait_for 40 is_gone "$PID"
	finish 1
	expect_json '.ports[0] | .tx.frames > 0 and .rx.lost == null'
}

QUICK=(frames_are_on_the_cable_and_the_host_is_untouched
	names_are_never_code_or_options raw_frames_both_ways_over_ssh)
