# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The table that a part of scripts/bench prints, in a guest. A row names its
# measurements: commands that print one number, or fail. Each is made once,
# however many rows name it, and only if one of those rows is wanted.

set -uo pipefail
[[ ${LAB_ICOUNT:-} && -d /run/lab ]] || {
	echo "${0##*/}: needs a guest; use scripts/bench" >&2
	exit 4
}

declare -A measured=()
rows=0 failures=0 pending=()
trap finish EXIT

finish() {
	local status=$?

	((rows)) || echo "no row matches '${BENCH_ONLY:-}'" >&2
	exit $((status || failures || !rows))
}

print_line() {
	printf '%-30s %7s %7s %5s %6s  %-11s %s\n' "$@" | sed 's/ *$//'
}

# heading TITLE PEER: is printed before the next row.
heading() {
	pending=("$1" ours "$2" floor ratio target '')
}

wanted() {
	[[ $1 == *"${BENCH_ONLY:-}"* ]]
}

# measure VARIABLE COMMAND: the command is one string; "-" stands for failure.
measure() {
	if [[ -z ${measured[$2]:-} ]]; then
		measured[$2]=$(eval "$2") &&
			[[ ${measured[$2]} =~ ^[0-9]+(\.[0-9]+)?$ ]] ||
			measured[$2]=-
	fi
	printf -v "$1" %s "${measured[$2]}"
}

calculate() {
	/run/lab/busybox awk "BEGIN { printf \"%.4f\", ($1) }"
}

# A target is ">=LOW", "<=HIGH", "LOW..HIGH", or "-" for none.
# judge VALUE TARGET
judge() {
	local condition="$1 $2"

	[[ $2 != *..* ]] || condition="$1 >= ${2%..*} && $1 <= ${2#*..}"
	if [[ $1 == - ]]; then
		echo FAILED
	elif [[ $2 != - ]]; then
		[[ $(calculate "$condition") == 1.* ]] && echo met || echo MISSED
	fi
}

# rounded DECIMALS VALUE
rounded() {
	[[ $2 == - ]] && echo - || printf '%.*f' "$1" "$2"
}

# print_row LABEL OURS PEER FLOOR RATIO TARGET JUDGED-VALUE
print_row() {
	local verdict

	((${#pending[@]} == 0)) || print_line "${pending[@]}"
	pending=()
	verdict=$(judge "$7" "$6")
	[[ $verdict != [A-Z]* ]] || failures=$((failures + 1))
	rows=$((rows + 1))
	print_line "  $1" "${@:2:4}" "${6#-}" "$verdict"
}

# Two costs; the target is for the peer's over ours. $FLOOR is shown beside.
# versus LABEL TARGET OUR-COMMAND PEER-COMMAND
versus() {
	local ours peer ratio=-

	wanted "$1" || return 0
	measure ours "$3"
	measure peer "$4"
	[[ $ours == - || $peer == - ]] || ratio=$(calculate "$peer / $ours")
	print_row "$1" "$(rounded 0 "$ours")" "$(rounded 0 "$peer")" \
		"${FLOOR:-}" "$(rounded 2 "$ratio")" "$2" "$ratio"
}

# One number; the target is for the number itself.
# figure LABEL TARGET COMMAND [DECIMALS]
figure() {
	local value

	wanted "$1" || return 0
	measure value "$3"
	print_row "$1" "$(rounded "${4:-0}" "$value")" '' '' '' "$2" "$value"
}

# Waits for the last background job to attach its program, and for the port's reset.
# await_xdp PORT
await_xdp() {
	while kill -0 $! 2>/dev/null && [[ $(ip link show "$1") != *xdp* ]]; do
		sleep 0.1
	done
	sleep 5
}

# report FILTER ARGUMENT...: runs wirerate and applies jq to its result.
report() {
	local result

	result=$(wirerate "${@:2}" --json 2>/dev/null) &&
		jq -e "$1" <<<"$result" && return
	echo "no figure from 'wirerate ${*:2}': $(jq -c . <<<"$result")" >&2
	return 1
}
