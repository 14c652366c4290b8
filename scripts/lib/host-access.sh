# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # the settings are those of scripts/lab
#
# The host's half of on_host (selftests/lib.sh). The guest sends a line with a
# call's id and its quoted command, and gets back the id and the exit status.
# Output goes through files in the shared folder. The command may also be one
# of the qemu_ functions below.

# Sends one JSON request to QEMU's monitor and prints the answer.
qmp() {
	local line

	echo "$1" >&"$qmp_in"
	while read -r line <&"$qmp_out"; do
		case $line in
		'{"return"'*) echo "$line" && return ;;
		'{"error"'*) echo "$line" >&2 && return 1 ;;
		esac
	done
}

# Quotes a JSON string that has no control characters.
json_string() {
	local text=${1//\\/\\\\}

	echo "\"${text//\"/\\\"}\""
}

# qmp_call COMMAND [KEY JSON-VALUE]...
qmp_call() {
	local name=$1 arguments=''

	shift
	while (($#)); do
		arguments+="${arguments:+,}\"$1\":$2"
		shift 2
	done
	qmp "{\"execute\":\"$name\",\"arguments\":{$arguments}}"
}

qemu_monitor() {
	qmp_call human-monitor-command command-line "$(json_string "$*")" |
		jq -j '.return | gsub("\r"; "")'
}

# model_set PORT OPTION VALUE
model_set() {
	qmp_call qom-set path "\"nic$1\"" property "\"$2\"" \
		value "$(json_string "$3")"
}

# qemu_capture_start PORT FILE SNAPLEN
qemu_capture_start() {
	if [[ $nic == 8259? ]]; then
		model_set "$1" snaplen "$3" && model_set "$1" pcap "$2"
	else
		qmp_call object-add qom-type '"filter-dump"' id "\"dump$1\"" \
			netdev "\"wire$1\"" queue '"rx"' maxlen "$3" \
			file "$(json_string "$2")"
	fi >/dev/null
}

qemu_capture_stop() {
	if [[ $nic == 8259? ]]; then
		model_set "$1" pcap none
	else
		qmp_call object-del id "\"dump$1\""
	fi >/dev/null
}

host_access_serve() {
	local id call qmp_in qmp_out

	set +e
	trap 'kill $! 2>/dev/null; exit' TERM
	exec {qmp_in}>"$run/qmp.in" {qmp_out}<"$run/qmp.out"
	qmp_call qmp_capabilities >/dev/null
	while read -r id call; do
		(cd "$ROOT" && eval "$call") </dev/null \
			>"$out/.call.$id.out" 2>"$out/.call.$id.err" &
		wait $!
		echo "$id $?"
	done <"$run/calls.out" >"$run/calls.in"
}

host_access_start() {
	mkfifo "$run"/{calls,qmp}.{in,out}
	host_access_serve 7>&- 8>&- >/dev/null &
}
