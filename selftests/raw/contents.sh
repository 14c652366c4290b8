#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every kind of frame, as tshark reads it, over the 10GbE model's cable.
# shellcheck disable=SC2016 # jq and awk expand their own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

oracle() {
	on_host env SENDER="${SENDER:-}" /usr/bin/python3 "$SELFTESTS/common/oracle.py" "$1" \
		"${SEED:-1}" "${CASES:-20}" "${@:2}"
}

# The pass mark shows that the receiver finds the stamp behind each header.
test_options_give_the_frames_that_they_say() {
	local all options

	all=$(oracle options)
	capture_start eth0
	while read -ra options; do
		expect_exit 0 wirerate send eth0 --to eth1 --cpus 0 \
			--max-loss 0 "${options[@]}"
	done <<<"$all"
	capture_stop eth0
	oracle check "$TMP/eth0.pcap"
}

drawn() {
	capture_start eth0
	send eth0 -n 500 --identical --size 64-99 --random src,dst-port,size "$@"
	digest eth0 'sort | cksum' frame.len ip.src udp.dstport
}

test_the_seed_decides_the_frames() {
	local first

	first=$(drawn --seed 7 --cpus 0 | tail -1)
	expect_equal "$(drawn --seed 7 --cpus 0,1 | tail -1)" "$first"
	[[ $(drawn --seed 8 --cpus 0 | tail -1) != "$first" ]]
}

test_workers_share_ranges_and_sizes_exactly() {
	capture_start eth0
	send eth0 -n 1200 --size imix --src-port 1-5 --cpus 0,1,0,1,0,1,0 --queues 0
	expect_equal "$(digest eth0 'sort -n | uniq -c | xargs' frame.len)" \
		"700 60 400 590 100 1514"
	expect_equal "$(digest_file "$TMP/eth0.pcap" \
		'sort | uniq -c | xargs' udp.srcport)" "$(echo 240\ {1..5})"
}

test_sum_of_zero_is_sent_as_ones() {
	capture_start eth0
	send eth0 -n 65536 --identical --ipv6 --src-port 0-65535 --cpus 0
	expect_equal "$(digest eth0 'grep -e 0x0000 -e 0xffff | sort -u' \
		udp.checksum)" 0xffff
}

test_captures_are_replayed_byte_for_byte() {
	local want

	# More frames than the pool has slots, so each is copied as it goes.
	make_pcap big 17000 60,61,200
	make_pcap small 5 60,1514,77
	on_host editcap -F pcapng "$TMP/small" "$TMP/small.pcapng"
	capture_start eth0
	expect_exit 0 wirerate send eth0 "${BY_SENDER[@]}" --pcap "$TMP/big" --loops 1
	expect_exit 0 wirerate send eth0 "${BY_SENDER[@]}" --pcap "$TMP/small.pcapng" --loops 2
	on_host mergecap -a -w "$TMP/want" "$TMP"/{big,small,small}
	want=$(digest_file "$TMP/want" cksum eth.{dst,src} data.data)
	expect_equal "$(digest eth0 cksum eth.{dst,src} data.data)" "$want"

	expect_exit 0 wirerate send eth0 --to eth1 --pcap "$TMP/small" -n 9 --json
	expect_port '.rx | [.frames, .lost, .reordered, .latency_ns] == [9, 0, null, null]'
}

test_imix_grows_to_hold_its_headers() {
	capture_start eth0
	send eth0 -n 12 --size imix --ipv6
	expect_json '.warnings | length == 1 and (.[0] | test("imix.*smallest frames have 80"))'
	expect_equal "$(digest eth0 'sort -n | uniq -c | xargs' frame.len)" '7 76 4 590 1 1514'
	expect_refusal 'smallest that works is 80' wirerate send eth0 --to eth1 --ipv6 -s 64,594
}

test_replayed_stamps_are_only_counted() {
	capture_start eth0
	send eth0 -n 20
	capture_stop eth0
	expect_exit 0 wirerate send eth0 --to eth1 --pcap "$TMP/eth0.pcap" --loops 3 --json
	expect_port '.rx | [.frames, .lost, .duplicates] == [60, 0, null]'
}

test_bad_captures_are_refused_by_frame() {
	make_pcap long 3 60,60,1515
	make_pcap cut 2 60,200 1 1 96
	make_pcap raw 1 60 1 101
	head -c 50 "$TMP/long" >"$TMP/torn"
	expect_refusal 'frame 3.*1519.*1500' wirerate send eth0 --pcap "$TMP/long"
	expect_refusal 'frame 2.*truncated' wirerate send eth0 --pcap "$TMP/cut"
	expect_refusal 'frame 1.*nothing that Ethernet carries' wirerate send eth0 --pcap "$TMP/raw"
	expect_refusal 'no whole frame' wirerate send eth0 --pcap "$TMP/torn"
}

test_qdisc_engine_meets_the_queueing_layer() {
	add_veth a
	tc qdisc add dev a0 root tbf rate 200kbit burst 2k limit 3k
	expect_exit 0 wirerate send a0 --to a1 --engine qdisc -n 500 --json
	expect_port '.tx.dropped > 0 and [.tx.frames, .rx.frames] == [500, 500]'
	expect_match 'Sent 30000 bytes 500 pkt' "$(tc -s qdisc show dev a0)"
}

test_inject_engine_feeds_the_receive_path() {
	local before

	before=$(nic_counter eth0 tx_pkts_nic)
	start_receiving eth0
	expect_exit 0 wirerate send eth0 --engine inject -n 777 --vlan 3
	stop_receiving
	expect_port '.rx | [.frames, .bytes, .lost] == [777, 777 * 64, 0]'
	expect_equal "$(nic_counter eth0 tx_pkts_nic)" "$before"
}

test_profile_streams_have_their_own_results() {
	printf '%s\n' 'dev = eth0' 'to = eth1' 'vlan = 9' '[voice]' 'count = 30' \
		'size = 200' 'dscp = 46' '[bulk]' 'count = 70' 'size = mtu' \
		'vlan = 10' >"$TMP/profile"
	capture_start eth0
	expect_exit 0 wirerate send "${BY_SENDER[@]}" --profile "$TMP/profile" --json
	expect_port '[.tx.frames, .rx.frames] == [100, 100] and
		[.streams[] | .name, .tx.frames, .rx.bytes] ==
		["voice", 30, 6000, "bulk", 70, 70 * 1522]'
	expect_equal "$(digest eth0 'sort -n | uniq -c | xargs' vlan.id \
		ip.dsfield.dscp)" "30 9 46 70 10 0"

	expect_exit 0 wirerate send "${BY_SENDER[@]}" --profile "$TMP/profile" --count 4 --json
	expect_port '[.streams[].tx.frames] == [4, 4]'
}

# With traffic classes, ixgbe tags a frame or rewrites its tag, unless told.
if [[ ${TEST_DEEP:-} && $LAB_KERNEL == 6.12 && -z ${SENDER:-} ]]; then
	# expect_unchanged_with_classes COUNT map CLASS...
	expect_unchanged_with_classes() {
		local engine

		restore_later eth0
		tc qdisc add dev eth0 root mqprio num_tc "$@" hw 1
		defer tc qdisc del dev eth0 root
		wait_for is_up eth0
		capture_start eth0
		for engine in pool copy offload; do
			send eth0 -n 2 --engine $engine --size 100
			send eth0 -n 2 --engine $engine --size 200 --vlan 9 --vlan-priority 5
		done
		expect_equal "$(digest eth0 'sort | uniq -c | xargs' frame.len vlan.priority)" \
			'6 196 5 6 96'
	}

	test_frames_are_unchanged_under_dcb() {
		expect_unchanged_with_classes 4 map 0 1 2 3
	}

	test_frames_are_unchanged_with_one_class() {
		expect_unchanged_with_classes 1 map 0
	}

	# ice spends a second descriptor on a frame of priority 7.
	test_frames_have_no_priority_without_classes() {
		local trace=/sys/kernel/tracing engine

		mount -t tracefs tracefs $trace
		defer umount $trace
		echo 'p:xmit ixgbe_xmit_frame priority=skb->priority:u32' >$trace/kprobe_events
		defer eval "echo >$trace/kprobe_events"
		echo 1 >$trace/events/kprobes/xmit/enable
		defer eval "echo 0 >$trace/events/kprobes/xmit/enable"
		for engine in pool copy; do
			send eth0 -n 2 --engine $engine
			send eth0 -n 2 --engine $engine --vlan 9 --vlan-priority 7
		done
		expect_equal "$(grep -o 'priority=.*' $trace/trace | uniq -c | xargs)" '8 priority=0'
	}
fi

QUICK=(options_give_the_frames_that_they_say
	captures_are_replayed_byte_for_byte)
