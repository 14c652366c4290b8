#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What send puts on the wire and what it reports, on two e1000 or igb ports.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

test_both_ports_send_sound_frames() {
	capture_start eth0
	capture_start eth1
	send eth0 eth1 --count 5003
	expect_json '[.schema, .command, .ok, .ports[].dev] ==
		[1, "send", true, "eth0", "eth1"]'
	expect_port ".driver == \"$LAB_NIC\""
	expect_port '[.engine, .link_bps, .end] == ["pool", 1e9, "count"] and
		([.workers[].frames] | add) == 5003 and
		(.tx | [.frames, .nic_frames, .bytes, .held] ==
		       [5003, 5003, 5003 * 64, 0])'
	expect_sound eth0 5003 '.bytes == 5003 * 64'
	expect_sound eth1 5003
	is_idle
}

test_default_headers() {
	capture_start eth0
	send eth0 -n 1
	expect_equal "$(fields eth0 frame.len eth.{src,dst} ip.{src,dst} \
		udp.{srcport,dstport})" "60 $MAC0 $MAC1 198.18.0.1 198.19.0.1 9 9"
}

test_sizes_and_engines() {
	capture_start eth0
	send eth0 -n 300 --size 65 --engine copy
	expect_port '.engine == "copy"'
	send eth0 -n 300 --size 1517 --engine pool
	send eth0 -n 300 --size mtu
	expect_sound eth0 900 '.bytes == 300 * (65 + 1517 + 1518)'
}

test_ranges_are_covered() {
	local column=0 want all

	capture_start eth0
	expect_exit 0 wirerate send eth0 -n 2310 --json \
		--dst-mac 02:00:00:00:00:ff-02:00:00:00:01:00 \
		--src-mac 02:00:00:00:00:01-02:00:00:00:00:03 \
		--dst 198.19.0.254-198.19.1.2 --src 198.18.0.1-198.18.0.7 \
		--dst-port 65525-65535 --src-port 40000
	expect_sound eth0 2310
	all=$(fields eth0 eth.{dst,src} ip.{dst,src} udp.{dstport,srcport})
	for want in "$(echo 02:00:00:00:{00:ff,01:00})" \
		"$(echo 02:00:00:00:00:0{1..3})" \
		"$(echo 198.19.{0.254,0.255,1.0,1.1,1.2})" \
		"$(echo 198.18.0.{1..7})" "$(echo {65525..65535})" 40000; do
		column=$((column + 1))
		expect_equal "$(cut -d' ' -f$column <<<"$all" | sort -u | xargs)" \
			"$want"
	done
}

test_each_port_has_its_own_destination() {
	capture_start eth1
	expect_exit 0 wirerate send eth0 eth1 -n 1 --dst-mac "$MAC1" \
		--dst-mac "$MAC0"
	expect_equal "$(fields eth1 eth.dst)" "$MAC0"
}

test_identical_frames_have_no_stamp() {
	capture_start eth0
	send eth0 -n 500 --identical
	expect_capture eth0 '[.frames, .valid, .stamped] == [500, 500, 0]'
	expect_match '^ *500 [^ ]+ [^ ]+ [^ ]+$' \
		"$(fields eth0 ip.id udp.checksum udp.payload | uniq -c)"
}

# Adding a frame's checksum to its port makes the sum come out as zero. The
# controller computes the checksum for one port, and the kernel for a range.
test_zero_checksum_is_sent_as_ffff() {
	local dst port

	for dst in 198.19.0.1 2001:db8::1; do
		capture_start eth0
		send eth0 -n 1 --identical --dst $dst --src-port 1
		port=$(($(fields eth0 udp.checksum) + 1))
		capture_start eth0
		send eth0 -n 1 --identical --dst $dst --src-port $port
		send eth0 -n 2 --identical --dst $dst --src-port $((port - 1))-$port
		expect_equal "$(fields eth0 udp.checksum | xargs)" \
			"0xffff 0x0001 0xffff"
	done
}

test_default_size_grows_to_fit() {
	capture_start eth0
	send eth0 -n 3 --dst 2001:db8::1
	expect_sound eth0 3 '.bytes == 3 * (14 + 40 + 8 + 14 + 4)'
	expect_refusal 80 wirerate send eth0 --dst-mac "$MAC1" \
		--dst 2001:db8::1 --size 64
}

test_count_is_exact_with_bursts_and_a_shared_queue() {
	local one_queue=()

	[[ $LAB_NIC == e1000 ]] || one_queue=(--queues 0)
	capture_start eth0
	send eth0 --count 10 --burst 32
	send eth0 --count 1001 --cpus 0,1 "${one_queue[@]}"
	expect_port '[.workers[] | [.cpu, .queue]] == [[0, 0], [1, 0]]'
	send eth0 --count 1 --cpus 0,1
	expect_sound eth0 1012
}

test_worker_runs_on_its_cpu() {
	start_sending eth0 --rate 100pps --cpus 1
	expect_match '^/proc/[0-9]+ wirerate/1$' "$(threads)"
	expect_match 'Cpus_allowed_list:.1'$'\n' \
		"$(<"/proc/$(pgrep -x wirerate/1)/status")"
}

test_next_hop_is_resolved() {
	add_veth a
	unshare --net sleep 600 &
	wait_for test ! /proc/$!/ns/net -ef /proc/self/ns/net
	ip link set a1 address 02:00:00:00:00:a1 netns $!
	nsenter -t $! -n sh -c 'ip address add 198.18.7.2/24 dev a1
		ip link set a1 up'
	ip address add 198.18.7.1/24 dev a0
	wait_for is_up a0
	expect_exit 0 wirerate send a0 --dst 198.18.7.2 -n 5
	# Only frames for its own MAC reach the neighbour's UDP.
	expect_match $'\nUdp: 0 5 ' "$(<"/proc/$!/net/snmp")"
	expect_refusal 198.18.7.3 wirerate send a0 --dst 198.18.7.3 -n 5
}

test_bursts_on_virtual_links() {
	local link before

	add_veth a
	add_veth b
	add_veth c
	add_link vlan0 link a0 type vlan id 5
	add_bond bond9 b0
	add_bridge bridge0 c0
	wait_for is_up bridge0
	for link in a0:a1 vlan0:a1 bond9:b1 bridge0:c1; do
		before=$(counter "${link#*:}" rx_packets)
		send "${link%:*}" --count 1000 --burst 32
		expect_port '.engine == "copy" and .tx.frames == 1000'
		expect_equal "$(counter "${link#*:}" rx_packets)" $((before + 1000))
	done
}

test_unknown_speed_has_no_percentages() {
	add_link null0 type dummy
	send null0 -n 10
	expect_port '.link_bps == null and .tx.line_percent == null'
	expect_refusal '50%' wirerate send null0 --dst-mac "$MAC1" --rate 50%
}

# These gaps are long, so that a busy host cannot make a run miss its rate.
test_text_in_a_pipe_is_plain() {
	expect_exit 0 wirerate send eth0 --dst-mac "$MAC1" -n 3 -r 2pps --interval 200ms
	expect_match 'eth0.*sent +3 frames' "$OUT"
	expect_match 'pps.*(b/s|bps|bit).*%' "$OUT"
	expect_match eth0 "$ERR"
	expect_no_match $'[\e\r]|[^\n]{81}'
}

test_terminal_has_a_live_line() {
	TERM=xterm expect_exit 0 script -qec "wirerate send eth0 eth1 \
		--dst-mac $MAC1 -n 2 -r 2pps --interval 100ms" /dev/null
	expect_match $'\e\\[.*eth0.*eth1'
}

test_stream_and_saved_file() {
	expect_exit 0 wirerate send eth0 --dst-mac "$MAC1" -n 2 -r 2pps \
		--interval 100ms --json-stream --save "$TMP/saved.json"
	expect_equal "$(json type | wc -l)" "$(wc -l <"$TMP/stdout")"
	expect_match '^(interval )+none$' "$(json '.event // "none"' | xargs)"
	expect_no_match ':-?(nan|inf|NaN|Inf)' "$OUT"
	expect_equal "$(json 'select(.event == null)')" \
		"$(json . "$TMP/saved.json")"
}

if [[ $LAB_NIC == e1000 ]]; then
	# Such an skb needs more descriptors than the driver keeps in reserve.
	test_short_segments_do_not_hang_the_queue() {
		run wirerate send eth0 --dst-mac "$MAC1" --engine offload --proto tcp \
			--size 65 -n 100k --json
		expect_port '.end == "count"'
	}

	# QEMU's e1000 adds an empty frame to each skb that it segments.
	test_offload_is_held_to_the_adapters_count() {
		expect_exit 1 wirerate send eth0 --dst-mac "$MAC1" --engine offload \
			--proto tcp -n 640 --json
		expect_port '.tx.frames == 640 and .tx.nic_frames != 640'
		expect_match 'does not segment as asked'
	}
else
	test_offload_is_refused() {
		expect_refusal 'not known to be safe' wirerate send eth0 \
			--dst-mac "$MAC1" --engine offload --proto tcp -n 640
	}

	test_each_worker_has_a_queue() {
		local before

		before=$(nic_counter eth0 tx_queue_1_packets)
		capture_start eth0
		send eth0 --count 1001 --cpus 0,1
		expect_port ".workers | sort_by(.queue) |
			map(.queue) == [0, 1] and .[1].frames ==
			$(($(nic_counter eth0 tx_queue_1_packets) - before))"
		expect_sound eth0 1001 '.streams == 2'
	}
fi

QUICK=(both_ports_send_sound_frames sizes_and_engines
	count_is_exact_with_bursts_and_a_shared_queue text_in_a_pipe_is_plain
	stream_and_saved_file)
