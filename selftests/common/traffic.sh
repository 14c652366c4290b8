# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for the suites
#
# Helpers for the suites that send and receive frames; see docs/lab.md.

MAC0=02:00:00:00:98:00
MAC1=02:00:00:00:98:01
# A row of selftests/suites may set SENDER, for an engine in place of auto.
BY_SENDER=(${SENDER:+--engine "$SENDER"})

# ---- Runs ----

# send PORT... OPTION...: a run to eth1's address, which must succeed.
send() {
	expect_exit 0 wirerate send "$@" "${BY_SENDER[@]}" --dst-mac $MAC1 --json
}

# expect_port FILTER: must hold for every port of the last result.
expect_port() {
	expect_json ".ports[] | $1"
}

# expect_refusal REGEX COMMAND...
expect_refusal() {
	expect_exit 2 "${@:2}"
	expect_match "$1"
}

# Starts wirerate in the background, as $PID, where SIGINT can reach it.
start() {
	: >"$TMP/started.err"
	env --default-signal=INT wirerate "$@" >"$TMP/started.out" \
		2>"$TMP/started.err" &
	PID=$!
}

is_gone() {
	! kill -0 "$1" 2>/dev/null
}

replay() {
	local status=0

	wait "$PID" || status=$?
	echo "$(<"$TMP/started.out")"
	echo "$(<"$TMP/started.err")" >&2
	return $status
}

# finish STATUS: waits for what was started, and makes it the last command.
finish() {
	wait_for is_gone "$PID"
	expect_exit "$1" replay
}

# interrupt_at REGEX ARGUMENT...: sends SIGINT when a line of stderr matches.
# It blocks until then, since polling would take the CPU from the measurement.
interrupt_at() {
	local lines line=''

	exec {lines}< <(exec env --default-signal=INT wirerate "${@:2}" \
		2>&1 >"$TMP/started.out")
	PID=$!
	until [[ $line =~ $1 ]]; do
		read -r -u "$lines" line || fail "it ended: $(<"$TMP/started.out")"
	done
	kill -INT "$PID"
	cat <&"$lines" >"$TMP/started.err"
	finish 1
}

is_sending() {
	! is_gone "$PID" || fail "it ended: $(cat "$TMP"/started.*)"
	[[ $(wirerate status --json) =~ \"frames\":\ *[1-9] ]]
}

# start_sending PORT... OPTION...: a run that outlasts any case.
start_sending() {
	start send "$@" --dst-mac $MAC1 --time 10m --json
	wait_for is_sending
}

is_listening() {
	! is_gone "$PID" || fail "it ended: $(cat "$TMP"/started.*)"
	[[ $(<"$TMP/started.err") == *listening* ]]
}

start_receiving() {
	start recv "$@" --time forever --json
	wait_for is_listening
}

# stop_receiving [STATUS]
# shellcheck disable=SC2120
stop_receiving() {
	# Frames may still be in a ring.
	sleep 0.2
	kill -INT "$PID"
	finish "${1:-0}"
}

# Prints "/proc/PID NAME" for the module's threads. Programs start too slowly.
threads() {
	local task name

	for task in /proc/[0-9]*; do
		# Most were there before the suite was.
		((${task#/proc/} > $$)) || continue
		read -r name 2>/dev/null <"$task/comm" || continue
		[[ $name != wirerate/* ]] || echo "$task $name"
	done
}

# No thread, and nothing that holds the module.
is_idle() {
	[[ -z $(threads) && $(</sys/module/wirerate/refcnt) == 0 ]]
}

# ---- Witnesses ----

# Ends the port's capture and applies the filter to common/summarize's result.
# The last command's result is $result there.
# expect_capture PORT FILTER
expect_capture() {
	local summary

	capture_stop "$1"
	summary=$(on_host "$SELFTESTS/common/summarize" "$TMP/$1.pcap")
	echo "captured on $1: $summary"
	[[ -s $TMP/stdout ]] || echo null >"$TMP/stdout"
	expect_json ". as \$result | $summary | $2"
}

# expect_sound PORT COUNT [FILTER]: all stamped, in order, with good checksums.
expect_sound() {
	expect_capture "$1" "([.frames, .valid, .stamped] | unique) == [$2] and
		.duplicates == 0 and .reordered == 0 and (${3:-true})"
}

# Ends the port's capture and prints tshark's fields, a line a frame.
# fields PORT FIELD...
fields() {
	local names=("${@:2}")

	capture_stop "$1"
	on_host tshark -n -r "$TMP/$1.pcap" -Y udp -T fields -E separator=/s \
		"${names[@]/#/-e}"
}

# nic_counter PORT NAME
nic_counter() {
	[[ $(ethtool -S "$1") =~ \ $2:\ ([0-9]+) ]] || fail "no counter '$2'"
	echo "${BASH_REMATCH[1]}"
}

# counter PORT NAME: the link's statistic.
counter() {
	echo "$(<"/sys/class/net/$1/statistics/$2")"
}

# ---- Links ----

is_up() {
	has "$1" operstate up || has "$1" operstate unknown
}

remove_link() {
	[[ ! -e /sys/class/net/$1 ]] || ip link del "$1"
}

# Makes a link that is up, sends nothing by itself, and goes with the case.
# add_link NAME IP-ARGUMENT...
add_link() {
	echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
	ip link add "$1" up "${@:2}"
	defer remove_link "$1"
}

# add_veth NAME: the ends are NAME0 and NAME1.
add_veth() {
	add_link "${1}0" type veth peer name "${1}1"
	ip link set "${1}1" up
	wait_for is_up "${1}0"
}

# add_bridge NAME PORT...
add_bridge() {
	local port

	add_link "$1" type bridge mcast_snooping 0
	for port in "${@:2}"; do
		ip link set "$port" master "$1"
	done
}

# add_bond NAME PORT
add_bond() {
	add_link "$1" type bond mode active-backup
	ip link set "$2" down
	ip link set "$2" master "$1"
	wait_for is_up "$1"
	wait_for is_up "$2"
}

# Brings a port back up when the case ends.
restore_later() {
	defer wait_for is_up eth0
	defer wait_for is_up eth1
	defer ip link set "$1" up mtu 1500
}

# set_mtu BYTES PORT...
set_mtu() {
	local port

	for port in "${@:2}"; do
		restore_later "$port"
		ip link set "$port" mtu "$1"
	done
	wait_for has eth0 carrier 1
	wait_for has eth1 carrier 1
}

declare -A KNOB=([rx-bus]=80 [crc-ppm]=84 [corrupt-ppm]=88 [corrupt-offset]=8c
	[link-up-ms]=90 [silent-ms]=94 [link]=d8 [bus-mbps]=dc [max-pps]=e4
	[pause-percent]=e8 [loss-ppm]=ec [stuck]=98 [quiet]=9c [report-all]=f8
	[rx-max-pps]=50)

# The options that are set by number, in the model's order, with any usual value but 0.
NUMBERED_KNOBS=(seed corrupt-kind corrupt-mend duplicate-ppm unsent-ppm pcie-error-ppm
	pcie-status burst-frames window-ms period-ms offset-ms only-zeros
	only-ones only-flow only-port only-tx-queues only-rx-queues only-duplex
	only-hot heat-ms heat-percent heat-drops cool-ms=1000 rest-ms=5 hop-pps
	hop-wander-percent hop-wander-ms=100 hop-frames=64 fall-ms fall-link=100
	trace-ms rx-repeat)
declare -A CORRUPT_KIND=([byte]=0 [blocks]=1 [words]=2 [mac]=3 [truncate]=4
	[lengthen]=5 [stale]=6)

# Sets an option of the 10GbE model, until the case ends.
# plant eth0|eth1|both OPTION VALUE [USUAL]
plant() {
	local slot=01: value=$3 usual=0 address=${KNOB[$2]:-} choose=() i

	[[ $1 == both ]] || slot=01:00.${1#eth}
	[[ $2 != corrupt-kind ]] || value=${CORRUPT_KIND[$3]}
	for i in "${!NUMBERED_KNOBS[@]}"; do
		[[ ${NUMBERED_KNOBS[i]%=*} == "$2" ]] || continue
		[[ ${NUMBERED_KNOBS[i]} != *=* ]] || usual=${NUMBERED_KNOBS[i]#*=}
		choose=("48.l=$(printf %x "$i")") address=4c
	done
	[[ $address ]] || fail "the model has no option '$2'"
	setpci -s "$slot" "${choose[@]}" "$address.l=$(printf %x "$value")"
	defer setpci -s "$slot" "${choose[@]}" "$address.l=$(printf %x "${4:-$usual}")"
}

# Logs each spell of the port's traffic, and what hit it, in $TMP/PORT.hits.
hits_start() {
	monitor qom-set "nic${1#eth}" hits "$TMP/$1.hits"
	defer hits_stop "$1"
}

hits_stop() {
	monitor qom-set "nic${1#eth}" hits none
}

# In the order of the model's numbers for them.
MODEL_COUNTS=(sent doorbells loss-ppm crc-ppm corrupt-ppm silent-ms sink mbps
	max-pps bus-mbps pause-percent rx-bus rx-bus-missed rx-max-pps
	rx-max-pps-missed ring-missed report-all link-up-ms stuck duplicate-ppm
	unsent-ppm pcie-error-ppm heat-ms hop-pps fall-ms no-queue rx-repeat)

# Prints a count of the 10GbE model's, such as the frames that a planted option
# has hit. It runs from the boot, or from the case's last model_mark.
# model_count eth0|eth1 NAME
model_count() {
	local i now marked=()

	mapfile -t now < <(model_counts "$1")
	[[ ! -e $TMP/.counts.$1 ]] || mapfile -t marked <"$TMP/.counts.$1"
	for i in "${!MODEL_COUNTS[@]}"; do
		[[ ${MODEL_COUNTS[i]} == "$2" ]] || continue
		echo $((now[i] - ${marked[i]:-0}))
		return
	done
	fail "the model has no count '$2'"
}

model_mark() {
	model_counts eth0 >"$TMP/.counts.eth0"
	model_counts eth1 >"$TMP/.counts.eth1"
}

# model_counts eth0|eth1: all of them since the boot, one a line.
model_counts() {
	local i steps=() low high

	for i in "${!MODEL_COUNTS[@]}"; do
		printf -v i %x "$i"
		steps+=("54.l=$i" 58.l 5c.l)
	done
	setpci -s "01:00.${1#eth}" "${steps[@]}" |
		while read -r low && read -r high; do
			echo $((16#$high$low))
		done
}

# set_wire MBPS: the speed of the 10GbE model's wire; 0 is no limit.
set_wire() {
	setpci -s 01:00 "f0.l=$(printf %x "$1")"
	defer setpci -s 01:00 "f0.l=$(printf %x 10000)"
}

# A receiver would share the CPU, so the model's wire discards the frames.
into_a_sink() {
	setpci -s 01:00 f4.b=1
	defer setpci -s 01:00 f4.b=0
}

# How many of the port's transmit queues, and spare receive queues, the model has running.
queues_enabled() {
	echo $((16#$(setpci -s "01:00.${1#eth}" f6.b)))
}

# Writes $TMP/pass.o, whose section "xdp" lets every frame pass.
make_xdp_program() {
	echo '__attribute__((section("xdp"))) int pass(void) { return 2; }' >"$TMP/pass.c"
	on_host clang -target bpf -O2 -c -o "$TMP/pass.o" "$TMP/pass.c"
}

# pktgen_send PORT COUNT [BYTES [GAP_NS]]: to eth1; 100 bytes, a millisecond apart.
pktgen_send() {
	local setting

	[[ -d /proc/net/pktgen ]] || modprobe pktgen
	echo rem_device_all >/proc/net/pktgen/kpktgend_0
	echo "add_device $1" >/proc/net/pktgen/kpktgend_0
	for setting in "count $2" "pkt_size ${3:-100}" "delay ${4:-1000000}" \
		"dst 198.18.0.2" "dst_mac 02:00:00:00:98:01"; do
		echo "$setting" >"/proc/net/pktgen/$1"
	done
	echo start >/proc/net/pktgen/pgctrl
}

# has PORT FILE VALUE
has() {
	[[ $(<"/sys/class/net/$1/$2") == "$3" ]]
}

# ---- Capture files ----

# make_pcap NAME COUNT SIZES [GAPS_US [LINK_TYPE [SNAP]]]: writes $TMP/NAME.
make_pcap() {
	on_host /usr/bin/python3 "$SELFTESTS/common/mkpcap.py" "$TMP/$1" "${@:2}"
}

# Ends the port's capture and prints the shell pipeline's view of tshark's fields.
# digest PORT PIPELINE FIELD...
digest() {
	capture_stop "$1"
	digest_file "$TMP/$1.pcap" "${@:2}"
}

digest_file() {
	local names=("${@:3}")

	on_host sh -c "tshark -n -r '$1' -T fields ${names[*]/#/-e} | $2"
}
