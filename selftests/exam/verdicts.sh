#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The exam of docs/verdicts.md, for the seeds in $SEEDS, such as 1-19,40. It plants
# what exam.py draws, and exam.py marks the results. $KEEP keeps those in $LAB_OUT.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/plants.sh"
. "$SELFTESTS/common/draws.sh"

# plant_stop near|far SECONDS: tcp's process at that end is stopped for so long.
plant_stop() {
	STOP=("$@")
}

plant_option() {
	OPTIONS[$1]+=" ${*:2}"
}

# sit NAME PLANT...: runs each command with those causes.
sit() {
	local -A OPTIONS=()
	local name=$1 STOP=() plant tcp
	local -A time=([send]=0.25 [warmup]=0.2 [tcp]=1 [compare]=0.3 [validate]=0.15)
	local link=(--link 100M) ber=3e-8

	if [[ $FAST ]]; then
		time=([send]=20ms [warmup]=10ms [tcp]=40ms [compare]=15ms [validate]=10ms)
		link=(--link 10G) ber=5e-8
	fi
	plant both trace-ms 100
	for plant in "${@:2}"; do
		eval "plant_$plant"
	done
	tcp=(tcp "$FROM" --to "$TO" --warmup "${time[warmup]}" --time "${time[tcp]}"
		--cpus "$(cpu_of "$FROM")" --peer-cpus "$(cpu_of "$TO")" "${link[@]}"
		--min-throughput 85%)
	# shellcheck disable=SC2086 # they are words
	{
		wirerate send "$FROM" --to "$TO" --size 1518 --time "${time[send]}" --json \
			--cpus "$(cpu_of "$FROM")" --max-loss 0% ${OPTIONS[send]:-} \
			>"$name.send" || true
		if ((${#STOP[@]})); then
			held_up "${STOP[@]}" "${tcp[@]}" ${OPTIONS[tcp]:-} >"$name.tcp" || true
		else
			wirerate "${tcp[@]}" ${OPTIONS[tcp]:-} --json >"$name.tcp" || true
		fi
	}
	wirerate compare "$NEAR" --to "$FAR" --time "${time[compare]}" --flows 2 --json \
		--cpus "$(cpu_of "$NEAR")" --peer-cpus "$(cpu_of "$FAR")" "${link[@]}" \
		--min-throughput 85% >"$name.compare" || true
	wirerate validate "$NEAR" --to "$FAR" --size 1518 --time "${time[validate]}" --json \
		--tests both-ways --ber $ber --no-xdp-recv --cpus "$(cpu_of "$FROM")" \
		"${link[@]}" --min-throughput 95% --min-duplex 95% >"$name.validate" || true
}

# exam.py gives FROM, TO, NEAR, FAR, FAST, and the arrays STAGES and PLANTS.
take_draw() {
	local stage

	eval "$(on_host /usr/bin/python3 "$SELFTESTS/exam/exam.py" draw "$1")"
	for stage in "${STAGES[@]}"; do
		eval "stage_$stage"
	done
	scoped sit "$RESULTS/$1.all" "${PLANTS[@]}"
	((${#PLANTS[@]} > 1)) || return 0
	scoped sit "$RESULTS/$1.0" "${PLANTS[0]}"
	scoped sit "$RESULTS/$1.1" "${PLANTS[1]}"
}

# Fewer interrupts save most of the emulator's time.
steer_interrupts() {
	local port irq

	for port in eth0 eth1; do
		ethtool -C $port rx-usecs $(($(<"/sys/class/net/$port/speed") > 100 ? 50 : 500))
		for irq in "/sys/class/net/$port/device/msi_irqs"/*; do
			cpu_of $port >"/proc/irq/${irq##*/}/smp_affinity_list"
		done
	done
	wait_for is_up eth0
	wait_for is_up eth1
}

test_verdicts_are_right() {
	local seed line

	RESULTS=$TMP/results
	[[ -z ${KEEP:-} ]] || RESULTS=$LAB_OUT/results
	mkdir -p "$RESULTS"
	steer_interrupts
	for seed in $(seeds); do
		scoped take_draw "$seed" 2>"$RESULTS/$seed.stderr"
	done
	run on_host /usr/bin/python3 "$SELFTESTS/exam/exam.py" mark "$RESULTS" "$BUILD"
	while read -r line; do
		note "$line"
	done <<<"$OUT$ERR"
	: >"$TMP/stdout"
	((STATUS == 0))
}
