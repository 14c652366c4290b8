# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Helpers for tests of "tcp --to", on top of traffic.sh and veth.sh.

has_progress() {
	! is_gone "$PID" || fail "it ended: $(cat "$TMP"/started.*)"
	[[ $(<"$TMP/started.err") == *b/s* ]]
}

start_tcp() {
	start tcp "$@" --time 10m --interval 0.2 --json
	wait_for 60 has_progress
}

# Sets RSH to an ssh that can log in to a new sshd in "far".
make_sshd() {
	local keys=/run/keys.$BASHPID

	make_far_host
	mkdir -p /run/sshd $keys
	ssh-keygen -q -t ed25519 -N '' -f $keys/key
	# The real home's .bashrc may print, change the PATH, or take minutes here.
	ip netns exec far /usr/sbin/sshd -D -e -f /dev/null -h $keys/key \
		-o ListenAddress="$FAR" -o AuthorizedKeysFile=$keys/key.pub \
		-o StrictModes=no -o UsePAM=no -o PermitUserRC=no \
		-o KexAlgorithms=curve25519-sha256 -o "SetEnv=PATH=$PATH HOME=$keys" &
	wait_for far_listens 22
	RSH="ssh -F none -i $keys/key -o StrictHostKeyChecking=no"
	RSH+=" -o UserKnownHostsFile=/dev/null -o BatchMode=yes"
}

# A second cable to "far", with no addresses: bare0 here, bare1 there.
add_bare_cable() {
	add_link bare0 type veth peer name bare1 netns far
	ip -n far link set bare1 up
}
