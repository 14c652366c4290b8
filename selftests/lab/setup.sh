#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# However scripts/setup ends, it leaves no file that keeps sshd from running.
# Stand-ins take the place of the programs that would change this machine.
# shellcheck disable=SC2016 # the stand-ins expand their own variables
. "$(dirname "$0")/../lib.sh"

stand_in() {
	printf '#!/bin/bash\n%s\n' "$2" >"$TMP/bin/$1"
	chmod +x "$TMP/bin/$1"
}

# Runs scripts/setup where every package is missing. apt-get notes whether sshd
# is held, and then runs the argument, in which $SETUP is the script's process.
setup_with() {
	export TMP NO_SSHD=$TMP/ssh/sshd_not_to_be_run
	mkdir -p "$TMP"/{bin,wirerate/{tools,busybox,headers,kernels/{6.1,6.12}}}
	stand_in sudo 'exec "$@"'
	stand_in update-rc.d 'echo "$*" >>"$TMP/services"'
	stand_in dpkg-query '[[ -e $TMP/installed && $3 ]] && echo installed; true'
	stand_in apt-get 'echo "$*" >>"$TMP/apt"
		[[ $* == *install*--yes* ]] || exit 0
		[[ ! -e $NO_SSHD ]] || : >"$TMP/held"
		'"$1"
	PATH=$TMP/bin:$PATH XDG_CACHE_HOME=$TMP run env --default-signal=INT,HUP \
		bash -c 'SETUP=$$ exec scripts/setup "$@"' - "${@:2}"
	[[ ${2:-} == --demo ]] || rm "$TMP/held"
}

test_new_sshd_is_disabled() {
	setup_with ': >"$TMP/installed"'
	expect_equal "$STATUS $(<"$TMP/services")" "0 ssh disable"
	test ! -e "$TMP/ssh"
}

test_failure_leaves_nothing() {
	setup_with 'exit 100'
	expect_equal "$STATUS" 100
	test ! -e "$TMP/ssh" -a ! -e "$TMP/services"
}

test_failure_after_sshd_still_disables_it() {
	setup_with ': >"$TMP/installed"; exit 100'
	expect_equal "$STATUS $(<"$TMP/services")" "100 ssh disable"
	test ! -e "$TMP/ssh"
}

# apt goes on, and sshd must be held until it ends.
test_signal_leaves_nothing() {
	local signal

	for signal in HUP INT TERM; do
		setup_with "kill -$signal"' $SETUP; sleep 0.2; [[ -e $NO_SSHD ]] || rm "$TMP/held"'
		expect_equal "$STATUS" $((128 + $(kill -l $signal)))
		test ! -e "$TMP/ssh"
	done
}

test_next_run_clears_up_after_a_kill() {
	setup_with 'kill -KILL $SETUP'
	test -e "$NO_SSHD"
	setup_with true
	test ! -e "$TMP/ssh"
}

test_administrators_file_stays() {
	mkdir "$TMP/ssh"
	: >"$TMP/ssh/sshd_not_to_be_run"
	setup_with ': >"$TMP/installed"'
	test -e "$NO_SSHD" -a ! -e "$TMP/services"
}

test_demo_installs_little_and_says_so() {
	setup_with 'echo chatter' --demo
	expect_equal "$STATUS" 0
	expect_match 'installing gcc .*qemu-system-x86' "$ERR"
	expect_no_match chatter "$OUT$ERR"
	expect_match chatter "$(<"$TMP/wirerate/apt.log")"
	expect_match 'install --yes.* --no-upgrade --no-remove' "$(<"$TMP/apt")"
	expect_no_match 'ssh|tshark|clang|shellcheck|busybox|lib[^c][^ ]*-dev' "$(<"$TMP/apt")"
}

test_failure_shows_the_log() {
	setup_with 'echo chatter; exit 100' --demo
	expect_equal "$STATUS" 100
	expect_match chatter "$ERR"
}
