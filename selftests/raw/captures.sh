#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Captures as tcpdump, Wireshark's tools and capture cards write them. What tshark
# reads on the cable must be what it reads in the file.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

PACKET=(ip.{src,dst,len} udp.{srcport,checksum,payload})
FRAME=(frame.len eth.{src,dst} "${PACKET[@]}")

# record FILE SIZES TCPDUMP-OPTION...: ten frames that tcpdump sees leaving.
record() {
	[[ -e /sys/class/net/d0 ]] || add_link d0 type dummy
	: >"$TMP/tcpdump.log"
	tcpdump -Z root -c 10 --immediate-mode -w "$TMP/$1" "${@:3}" udp 2>"$TMP/tcpdump.log" &
	wait_for grep -q listening "$TMP/tcpdump.log"
	send d0 --engine qdisc -n 10 --rate 100pps --size "$2" --src-port 1-10 --payload random
	wait $!
}

# expect_same FILE FIELD...: the UDP frames that eth0 has sent, and those of the file.
expect_same() {
	local want

	want=$(digest_file "$TMP/$1" 'cksum' "${@:2}")
	expect_no_match ' 0$' "$want"
	expect_equal "$(digest eth0 "grep 198.18 | cksum" "${@:2}")" "$want"
}

# replay_once FILE OPTION...
replay_once() {
	expect_exit 0 wirerate send eth0 --pcap "$TMP/$1" --loops 1 --json "${@:2}"
}

# mend FILE: runs the command that the refusal gives, which writes new.pcap.
mend() {
	expect_exit 2 wirerate send eth0 --pcap "$TMP/$1"
	on_host sh -c "cd $TMP && ${ERR##* with: }"
}

test_captures_with_no_ethernet_header_get_one() {
	local file

	record any 104 -i any
	record old-any 104 -i any -y LINUX_SLL
	record ethernet 104 -i d0
	on_host editcap -C 14 -L -T rawip "$TMP/ethernet" "$TMP/raw"
	on_host /usr/bin/python3 "$SELFTESTS/common/recapture.py" loopback "$TMP"/{ethernet,bsd}
	expect_match 'Linux cooked-mode capture v2' "$(on_host capinfos -E "$TMP/any")"
	capture_start eth0
	for file in any old-any raw bsd; do
		replay_once $file --to eth1
		expect_port '[.tx.frames, .tx.bytes, .rx.frames, .rx.bytes] == [10, 1040, 10, 1040]'
		digest_file "$TMP/$file" cat "${PACKET[@]}" >>"$TMP/want"
	done
	expect_equal "$(digest eth0 'grep 198.18' "${PACKET[@]}")" "$(<"$TMP/want")"

	capture_start eth0
	replay_once any --dst-mac 02:00:00:00:00:07
	expect_equal "$(digest eth0 'sort -u | xargs' eth.{dst,src})" "02:00:00:00:00:07 $MAC0"
	expect_refusal 'LINUX_SLL2.*--to or --dst-mac' wirerate send eth0 --pcap "$TMP/any"
}

test_a_cards_extras_and_odd_lengths_are_not_sent() {
	local kind files=()

	record plain 64,1518 -i d0
	capture_start eth0
	for kind in {declared,damaged,hidden,counted}-fcs short-snap preamble netanalyzer; do
		on_host /usr/bin/python3 "$SELFTESTS/common/recapture.py" "$kind" "$TMP"/{plain,"$kind"}
		# tshark finds the same packets in it.
		expect_equal "$(digest_file "$TMP/$kind" cksum "${PACKET[@]}")" \
			"$(digest_file "$TMP/plain" cksum "${PACKET[@]}")"
		replay_once "$kind"
		expect_port '.tx.bytes == 5 * (64 + 1518)'
		files+=("$TMP/plain")
	done
	# In a pcapng, libpcap does not see that there is an FCS.
	on_host editcap -F pcapng "$TMP"/{declared-fcs,ng}
	replay_once ng
	expect_json '.warnings[0] | test("10 of its 10 frames end in their FCS")'
	on_host mergecap -a -w "$TMP/want" "${files[@]}" "$TMP/plain"
	expect_same want "${FRAME[@]}"

	# The 8 bytes past each stated length are padding.
	on_host /usr/bin/python3 "$SELFTESTS/common/recapture.py" short-length "$TMP"/{plain,short}
	replay_once short
	expect_port '.tx.bytes == 5 * (64 + 1510)'
}

test_a_capture_may_be_compressed_or_cut_off() {
	record plain 200-209 -i d0
	gzip -k "$TMP/plain"
	head -c -9 "$TMP/plain" >"$TMP/cut"
	capture_start eth0
	replay_once plain.gz
	expect_json '.warnings == null'
	replay_once cut
	expect_json '.warnings[0] | test("cut off after frame 9")'
	on_host editcap -r "$TMP"/{plain,nine} 1-9
	on_host mergecap -a -w "$TMP"/{want,plain,nine}
	expect_same want "${FRAME[@]}"
}

test_a_pipe_is_read_once_for_all_ports_and_streams() {
	record plain 200-209 -i d0
	capture_start eth0
	expect_exit 0 wirerate send eth1 eth0 --pcap - --loops 1 --json < <(gzip <"$TMP/plain")
	expect_port '.tx.frames == 10'
	expect_same plain "${FRAME[@]}"
	expect_exit 0 wirerate send eth0 --to eth1 --duplex --pcap <(cat "$TMP/plain") -n 10 --json
	expect_json '[.ports[].rx.frames] == [10, 10]'

	# A large one is held once, and only the first stream changes its address.
	make_pcap large 800 1400
	mkfifo /run/fifo
	defer rm /run/fifo
	cat "$TMP/large" >/run/fifo &
	capture_start eth0
	expect_exit 0 wirerate send eth0 -n 2 --profile <(printf '%s\n' '[a]' 'pcap = /run/fifo' \
		'dst-mac = 02:00:00:00:00:07' '[b]' 'pcap = /run/../run/fifo')
	expect_equal "$(digest eth0 'sort | uniq -c | xargs' eth.dst)" "2 02:00:00:00:00:07 2 $MAC1"
}

test_each_refusal_gives_a_command_that_works() {
	local file

	record plain 200-209 -i d0
	record snapped 200-209 -i d0 -s 2000
	record any 104 -i any
	on_host mergecap -a -I none -w "$TMP"/{'two snaps',plain,snapped}
	on_host mergecap -a -w "$TMP"/{two-types,any,plain}
	on_host editcap -F snoop "$TMP"/{plain,snoop}
	on_host /usr/bin/python3 "$SELFTESTS/common/recapture.py" erf "$TMP"/{plain,erf}
	on_host zstd -q "$TMP/plain"
	capture_start eth0
	for file in 'two snaps' two-types snoop erf plain.zst; do
		mend "$file"
		replay_once new.pcap
	done
	on_host mergecap -a -w "$TMP"/{want,plain,snapped,plain,plain,plain,plain}
	expect_same want "${FRAME[@]}"

	cat "$TMP"/{plain,plain} >"$TMP/joined"
	expect_refusal "frame 11.*another capture.*mergecap -a" wirerate send eth0 --pcap "$TMP/joined"
	expect_refusal 'is empty' wirerate send eth0 --pcap /dev/null
	expect_refusal 'directory' wirerate send eth0 --pcap "$TMP"
}

test_other_formats_get_their_reason_and_a_command() {
	local format

	record plain 200-209 -i d0
	for format in nokiapcap:Nokia 'rh6_1pcap:Red Hat' suse6_3pcap:SuSE {nettl,k12text,commview-ncf}:libpcap; do
		on_host editcap -F "${format%:*}" "$TMP"/{plain,other}
		expect_refusal "${format#*:}" wirerate send eth0 --pcap "$TMP/other"
		mend other
		capture_start eth0
		replay_once new.pcap
		expect_same plain "${FRAME[@]}"
	done
	on_host editcap -F nokiapcap -r "$TMP"/{plain,other} 1
	expect_refusal Nokia wirerate send eth0 --pcap "$TMP/other"
	on_host editcap -F modpcap "$TMP"/{plain,other}
	replay_once other
}

test_joined_captures_keep_their_gaps() {
	make_pcap first 8 60 100000
	on_host editcap -t -4.7 "$TMP"/{first,second}
	on_host mergecap -a -w "$TMP"/{joined,first,second}
	expect_match '^-5.4000' "$(digest_file "$TMP/joined" 'sed -n 9p' frame.time_delta)"
	capture_start eth0
	replay_once joined --timing recorded
	expect_json '.ports[0].streams[0].asked.seconds == 1.4 and
		(.warnings[0] | test("steps back in 1 place"))'
	expect_match '^1\.(399|400)' "$(digest eth0 'sed -n 16p' frame.time_relative)"
}
