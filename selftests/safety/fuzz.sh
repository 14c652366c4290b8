#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A short, seeded run of each fuzzer; ten minutes with --deep.
. "$(dirname "$0")/../lib.sh"

# fuzz TARGET SEED...: each seed is a format for printf.
fuzz() {
	local length=-runs=${RUNS:-20000} seed n=0

	[[ -z ${FUZZ:-} ]] || length=-max_total_time=600
	mkdir -p "$TMP/corpus"
	for seed in "${@:2}"; do
		# shellcheck disable=SC2059
		printf "$seed" >"$TMP/corpus/$n"
		n=$((n + 1))
	done
	FUZZ_TARGET=$1 "${BUILD:-build}/fuzz/fuzz" -seed=1 "$length" -timeout=20 \
		-artifact_prefix="$TMP/" "$TMP/corpus" 2>"$TMP/fuzz.log" ||
		fail "$(tail -n 40 "$TMP/fuzz.log")"
	expect_match 'DONE +cov: [1-9][0-9]' "$(<"$TMP/fuzz.log")"
}

fuzz_options() {
	RUNS=6000 fuzz options 'send\na\n-s64:7,594:4\n--rate\n1.5Mpps\n-t\n2m\n--cpus=0,2-3' \
		'send\na\n--dst\n2001:db8::/48\n--mpls\n16-99,5\n--random\ndst\n--vlan=1-7' \
		'send\na\n--src-mac\n02-00-00-00-00-01-0200.0000.00ff\n--payload\na5' \
		'tcp\nh\n--sweep\nsize=1-64KiB\n-s\n1,32KiB\n--start-at\n2030-01-01T00:00:00Z' \
		'limits\n--link\n10G\n--pcie\n2.5x8\n--pci\n64/66' 'u@[::1]:eth1'
}

fuzz_profile() {
	RUNS=4000 fuzz profile 'dev = a b\r\nforce # x\n[stream "x"]\nsize = imix\nDST_PORT: 1-9\n' \
		'\xff\xfet\0t\0l\0=\0\x1c\x203\0\x1d\x20\n\0'
}

fuzz_pktgen() {
	mkdir "$TMP/corpus"
	cp "$SELFTESTS"/common/pktgen/*.sh "$TMP/corpus"
	RUNS=8000 fuzz pktgen 'pg_thread 0 add_device a@0\npg_set a@0 "flag !IPV6"\npgset "mpls 0001000a,1"\n' \
		'imix_weights 40,7 576,4\nrate 300M\ndst_mac 02:00:00:00:00:01\ndst_mac_count 3\n' \
		'Params: count 9  min_pkt_size: 60\n saddr: ::1  min_daddr: ::\n svlan_id: 1  vlan_p: 0\n Flags: IPV6\nCurrent:\n'
}

fuzz_capture() {
	local type

	mkdir "$TMP/corpus"
	for type in 1 0 101 113 240 274 276 $((0x24000001)); do
		/usr/bin/python3 "$SELFTESTS/common/mkpcap.py" "$TMP/corpus/type$type" 3 64,30 9 $type
	done
	editcap -F pcapng "$TMP/corpus/type1" "$TMP/corpus/ng"
	gzip -k "$TMP/corpus/type1"
	RUNS=8000 fuzz capture '\xa1\xb2\x3c\x4d\0\2\0\4'
}

fuzz_peer() {
	fuzz peer '{"op":"hello","protocol":2}' '{"spec":{"size":"imix","rate":"5%%"}}' \
		'{"test":{"pattern":"rr","flows":2,"burst":1,"time_ns":1000000,"size_bytes":1,"reverse_size_bytes":1,"warmup_ns":0,"cpus":[0]}}'
}

fuzz_iperf3() {
	fuzz iperf3 '{"cpu_util_total":1,"sender_has_retransmits":1,"streams":[{"id":1,"bytes":9,"retransmits":0,"start_time":0,"end_time":1}]}'
}

fuzz_result() {
	mkdir "$TMP/corpus"
	cp "$SELFTESTS"/formats/*.json "$TMP/corpus"
	RUNS=3000 fuzz result '{}'
}

fuzz_stamp() {
	local zeros='\0\0\0\0\0\0\0\0'

	fuzz stamp "\x08\0\x45$zeros\x11\0\0$zeros$zeros\xf7\xa5\xc3\0\0\1$zeros" \
		"\x81\0\0\1\x88\x47\0\0\1\0\x60\0\0\0\0\0\6\0$zeros$zeros$zeros$zeros$zeros\0\0\0\0\x50\x10\xf7\xa5\0\0\xc3$zeros"
}

# FUZZ names the one target of a long run.
for target in ${FUZZ:-options profile pktgen peer iperf3 result stamp capture}; do
	eval "test_$target() { fuzz_$target; }"
done
