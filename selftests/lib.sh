# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for the suites
#
# The harness of every suite; docs/lab.md describes it. A suite sources this
# file first and then defines test_* functions. This file reads the suite again
# to learn them, runs them and exits.
#
# Starting a program in a guest is slow, so the helpers keep to builtins.

[[ -z ${SELFTESTS:-} ]] || return 0
SELFTESTS=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
ROOT=${SELFTESTS%/*}
# FOLDER/NAME, as in selftests/suites. Kselftest starts a suite as ./NAME.sh.
SUITE_DIR=$([[ $0 != */* ]] || cd "${0%/*}" && pwd)
SUITE=${0##*/}
SUITE=${SUITE_DIR##*/}/${SUITE%.sh}
: "${WIRERATE_CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/wirerate}"
TOOLS=$WIRERATE_CACHE/tools
# A slow suite lists here the only cases that are to run without --deep.
QUICK=()

# shellcheck source=/dev/null
. "$TOOLS/kselftest/kselftest/ktap_helpers.sh" || exit 1

# A counted clock leaps when idle, and a cheap sleep would let it outrun the host.
if [[ -z ${LAB_ICOUNT:-} ]]; then
	exec {silence}<> <(:)

	sleep() {
		read -rt "$1" -u "$silence" || true
	}
fi

# ---- Ending a case ----

# A result has its verdict and its error at the end.
show_ends() {
	if ((${#2} > 4000)); then
		printf '%s: %s\n...\n%s\n' "$1" "${2:0:2000}" "${2: -2000}"
	elif [[ $2 ]]; then
		echo "$1: $2"
	fi
}

fail() {
	local i

	echo "$*"
	for ((i = 1; i < ${#FUNCNAME[@]}; i++)); do
		[[ ${FUNCNAME[i]} != enter_case ]] || break
		[[ ${BASH_SOURCE[i]} == "${BASH_SOURCE[0]}" ]] ||
			echo "  at ${BASH_SOURCE[i]}:${BASH_LINENO[i - 1]}"
	done
	if [[ ${last_command:-} ]]; then
		echo "last command: $last_command"
		show_ends stdout "$OUT"
		show_ends stderr "$ERR"
	fi
	# The file carries the verdict out of pipelines and substitutions.
	: >"$TMP/.failed"
	exit "$KSFT_FAIL"
} >>"$TMP/log"

skip() {
	echo "$*" >"$TMP/.skipped"
	exit "$KSFT_SKIP"
}

# Shows a line even if the case passes.
note() {
	echo "# $*" >&"$tap"
}

# Runs the command when the case ends, however it ends; last in, first out.
defer() {
	deferred=("${*@Q}" "${deferred[@]}")
}

# ---- Assertions ----

# Runs a command that may fail. Sets STATUS, OUT and ERR, and leaves the output
# in $TMP/stdout and $TMP/stderr.
run() {
	STATUS=0
	"$@" >"$TMP/stdout" 2>"$TMP/stderr" || STATUS=$?
	last_command=$*
	OUT=$(<"$TMP/stdout")
	ERR=$(<"$TMP/stderr")
}

# expect_exit STATUS COMMAND...
expect_exit() {
	run "${@:2}"
	((STATUS == $1)) || fail "expected exit status $1, got $STATUS"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
	[[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# expect_between ACTUAL LOW HIGH: integers, bounds included.
expect_between() {
	[[ $1 =~ ^-?[0-9]+$ && $1 -ge $2 && $1 -le $3 ]] ||
		fail "expected $2 to $3, got '$1'"
}

# expect_match REGEX [TEXT]: by default, all that the last command printed.
expect_match() {
	[[ ${2-$OUT$'\n'$ERR} =~ $1 ]] || fail "no match for '$1'${2+ in: $2}"
}

expect_no_match() {
	[[ ! ${2-$OUT$'\n'$ERR} =~ $1 ]] ||
		fail "unexpected '${BASH_REMATCH[0]}'${2+ in: $2}"
}

JQ=$SELFTESTS/common/strict-jq

# json FILTER [FILE]: prints a value from the last command's stdout, or FILE.
# It fails if the value is null, or rests on one; see common/strict.jq.
json() {
	local file=${2:-$TMP/stdout}

	# The host cannot see the guest's other files.
	if [[ $file != "$TMP"/* ]]; then
		echo "$(<"$file")" >"$TMP/.json"
		file=$TMP/.json
	fi
	on_host "$JQ" "$1" -rc "$file" || fail "jq cannot apply '$1'"
}

# expect_json FILTER [FILE]: the filter must give true, and nothing else.
expect_json() {
	local result

	result=$(json "$@") || exit
	[[ $result && ${result//true/} != *[!$'\n']* ]] ||
		fail "expected true from '$1', got '$result'"
}

# wait_for [SECONDS] COMMAND...: until it succeeds, by default for 20 seconds.
# The debug kernel gets five times as long. A counted clock leaps while the guest
# waits for a file, so there the tries must add up to the limit too.
wait_for() {
	local limit=20 start=$SECONDS tries=0

	if [[ $1 =~ ^[0-9]+$ ]]; then
		limit=$1
		shift
	fi
	[[ ${LAB_KERNEL:-} != debug ]] || ((limit *= 5))
	until "$@"; do
		[[ ${LAB_ICOUNT:-} && $((++tries)) -le $((limit * 20)) ]] ||
			((SECONDS - start <= limit)) ||
			fail "'$*' still fails after $limit seconds"
		sleep 0.05
	done
}

# Lets this case log kernel warnings that match the expression.
allow_kernel_log() {
	echo "$1" >>"$TMP/.allowed"
}

# ---- Reaching out of the guest ----

# Runs a command on the host, in the checkout and with no input. Files under
# $TMP have the same path there. Without a way to the host it runs in place.
on_host() {
	local id=$BASHPID.$RANDOM channel channel_fd answer='' status files

	if [[ -z ${LAB_HOST_ACCESS:-} ]]; then
		(cd "$ROOT" && "$@" </dev/null)
		return
	fi
	# The channel admits one caller at a time.
	channel=(/dev/vport*p3)
	until { exec {channel_fd}<>"${channel[0]}"; } 2>/dev/null; do
		sleep 0.05
	done
	echo "$id ${*@Q}" >&"$channel_fd"
	# An answer with another id is for a caller that was killed.
	while [[ $answer != "$id" ]]; do
		read -r answer status <&"$channel_fd" || fail "the host is gone"
	done
	exec {channel_fd}>&-

	files=$LAB_OUT/.call.$id
	[[ ! -s $files.out ]] || /run/lab/busybox cat "$files.out"
	[[ ! -s $files.err ]] || /run/lab/busybox cat "$files.err" >&2
	return "$status"
}

need_host_access() {
	[[ ${LAB_HOST_ACCESS:-} ]] || skip "needs scripts/lab --host-access"
}

# Runs a command of QEMU's monitor, where the ports are nic0 and nic1.
monitor() {
	need_host_access
	on_host qemu_monitor "$@"
}

# set_cable PORT on|off
set_cable() {
	local unplugged=0

	# What ixgbe says when its link goes with frames in the ring.
	allow_kernel_log 'Tx work after link loss|Reset adapter'

	if [[ $LAB_NIC == 8259? ]]; then
		[[ $2 == on ]] || unplugged=1
		# A counted clock would leap while setpci waits for the host's files.
		printf %b "\\x$unplugged" | /run/lab/busybox dd status=none bs=1 seek=$((0xf5)) \
			conv=notrunc of="/sys/bus/pci/devices/0000:01:00.${1#eth}/config"
	elif [[ $LAB_NIC == e1000e ]]; then
		skip "QEMU's e1000e keeps its carrier when its cable is pulled"
	else
		monitor set_link "nic${1#eth}" "$2"
	fi
}

# capture_start PORT [SNAPLEN]: records what the port sends in $TMP/PORT.pcap.
capture_start() {
	need_host_access
	on_host qemu_capture_start "${1#eth}" "$TMP/$1.pcap" "${2:-65536}"
	: >"$TMP/.capturing.$1"
	defer capture_stop "$1"
}

capture_stop() {
	[[ ! -s $TMP/.capturing.$1 ]] || return 0
	on_host qemu_capture_stop "${1#eth}"
	echo stopped >"$TMP/.capturing.$1"
}

# ---- Running the cases ----

in_guest() {
	[[ ${LAB_KERNEL:-} && -d /run/lab ]]
}

# Out-of-tree and unsigned.
known_taint=$((1 << 12 | 1 << 13))

# Our own loading, and timers that are late because the host was busy.
HARMLESS_LOG='taints kernel|hrtimer: interrupt took|clocksource'

# Prints what is wrong with the kernel since the last call.
kernel_complaints() {
	local line taint log allowed=$HARMLESS_LOG

	if [[ -e $TMP/.allowed ]]; then
		while read -r line; do
			allowed+="|$line"
		done <"$TMP/.allowed"
	fi
	log=$(/run/lab/busybox dmesg -rc)
	while read -r line; do
		# Levels 0 to 4 are warnings or worse.
		[[ $line =~ ^'<'([0-9]+)'>' ]] && ((BASH_REMATCH[1] % 8 <= 4)) &&
			[[ ! $line =~ $allowed ]] && echo "kernel log: ${line#*>}"
	done <<<"$log"

	read -r taint </proc/sys/kernel/tainted
	line="the kernel's taint is now $taint"
	((taint & ~known_taint)) && [[ ! $line =~ $allowed ]] && echo "$line"
	((known_taint |= taint))
}

finish_case() {
	local action running

	trap - ERR
	set +e
	for action in "${deferred[@]}"; do
		(eval "$action") || echo "deferred command failed: $action"
	done
	running=$(jobs -p)
	# A bare "wait" would include a <(...) that nobody reads any more.
	# shellcheck disable=SC2086 # one id a word
	[[ -z $running ]] || {
		kill -9 $running
		wait $running
	} 2>/dev/null
}

# As with "set -e", a failure inside $(...) counts only by its status.
command_failed() {
	((BASHPID != case_shell)) || fail "status $1 from: $2"
}

# The caller must not test the status in place: that would turn off "set -e".
enter_case() (
	set -eEuo pipefail
	trap finish_case EXIT
	case_shell=$BASHPID
	trap 'command_failed $? "$BASH_COMMAND"' ERR
	"test_$1"
)

run_case() {
	local status line complaints=$work/.complaints

	TMP=$work/$1 deferred=() OUT='' ERR=''
	mkdir "$TMP"
	enter_case "$1" >>"$TMP/log" 2>&1
	status=$?
	if in_guest; then
		kernel_complaints >"$complaints"
		if [[ -s $complaints ]]; then
			cat "$complaints" >>"$TMP/log"
			status=$KSFT_FAIL
		fi
	fi
	[[ ! -e $TMP/.failed ]] || status=$KSFT_FAIL

	if [[ $status == "$KSFT_PASS" && -e $TMP/.unjudged ]]; then
		# ktap_test_skip() has no place for the reason, which the tally reads.
		__ktap_test ok "$1" "SKIP not judged: it ran with assertions off"
		((++KTAP_CNT_SKIP))
	elif ((status == KSFT_PASS)); then
		ktap_test_pass "$1"
	elif [[ $status == "$KSFT_SKIP" && -e $TMP/.skipped ]]; then
		echo "# $(<"$TMP/.skipped")"
		ktap_test_skip "$1"
	else
		while IFS= read -r line || [[ $line ]]; do
			echo "# $line"
		done <"$TMP/log"
		ktap_test_fail "$1"
	fi
}

# Prints the cases in the order of their definitions.
list_cases() (
	shopt -s extdebug
	mapfile -t names < <(compgen -A function test_)
	((${#names[@]})) || exit
	while read -r name line _; do
		by_line[line]+="${name#test_} "
	done < <(declare -F "${names[@]}")
	echo "${by_line[*]}"
)

# A guest's suite would send frames from the host's own ports.
may_run_here() {
	in_guest || awk -v name="$SUITE" '
		$1 == name && $2 == "host" { found = 1 }
		END { exit !found }' "$SUITE_DIR/../suites"
}

run_suite() {
	local name cases=("${@#test_}") tap work

	ktap_print_header
	if ! may_run_here; then
		ktap_skip_all "needs a guest; use scripts/test"
		exit "$KSFT_SKIP"
	fi
	# shellcheck source=/dev/null
	. "$0" || ktap_exit_fail_msg "cannot load '$0'"
	[[ $# != 0 || ${TEST_DEEP:-} ]] || cases=("${QUICK[@]}")
	((${#cases[@]})) || read -ra cases < <(list_cases)
	((${#cases[@]})) || ktap_exit_fail_msg "'$0' has no cases"
	for name in "${cases[@]}"; do
		declare -F "test_$name" >/dev/null ||
			ktap_exit_fail_msg "'$0' has no case '$name'"
	done
	if [[ ${LAB_KERNEL:-} == debug ]]; then
		. "$SELFTESTS/common/debug.sh"
		cases+=(nothing_leaked)
	fi

	work=$(mktemp -d "${LAB_OUT:-${TMPDIR:-/tmp}}/cases.XXXXXX") || exit
	[[ ${LAB_OUT:-} ]] || trap 'rm -rf "$work"' EXIT
	cd "$ROOT" || exit
	exec {tap}>&1
	! in_guest || /run/lab/busybox dmesg -c >/dev/null
	ktap_set_plan ${#cases[@]}
	for name in "${cases[@]}"; do
		run_case "$name"
	done
	ktap_finished
}

run_suite "$@"
