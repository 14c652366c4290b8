// SPDX-License-Identifier: GPL-2.0
/* What became of raw frames after they left: on the path, and in the receiver. */
#include "judge/verdict.h"
#include "judge/wire.h"

/* Five times what two sound clocks may differ by. */
#define GROWTH_PERCENT 0.1
/* Interrupt moderation moves the delay by less than this over a run. */
#define GROWTH_SECONDS 500e-6
/* A receiver that shares its core with other work still gets about half. */
#define BUSY_SHARE 0.4
/* The kernel counts a core's time in hundredths of a second. */
#define LOAD_SECONDS 0.1
/* Release 1.0 has only the two ends' times, which jitter moves by this much. */
#define SPAN_SECONDS 0.005

double arrived_pps(json_object *port)
{
	return res_num(port, "rx.line_percent") / 100 *
	       wire_pps(res_num(port, "link_bps"),
			res_num(port, "tx.size_bytes"));
}

bool delay_grew(json_object *port)
{
	double seconds = res_num(port, "tx.seconds"), slack = GROWTH_SECONDS;
	double growth =
		res_num(port, "rx.delay_growth_percent") / 100 * seconds;

	if (isnan(growth)) {
		growth = res_num(port, "rx.seconds") - seconds;
		slack = SPAN_SECONDS;
	}
	return growth > fmax(GROWTH_PERCENT / 100 * seconds, slack);
}

double host_drops(json_object *rx)
{
	json_object *nic = res_get(rx, "nic");
	double dropped = fmax(res_num(nic, "rx_dropped"), 0);
	double overruns = res_num(nic, "rx_overruns");

	/* Some drivers count each frame that XDP has finished with. */
	if (res_is(rx, "hook", "xdp") && dropped >= res_num(rx, "frames"))
		dropped = fmax(dropped - res_num(rx, "frames") -
				       (double)res_u64(rx, "corrupt"),
			       0);
	/* Release 1.0 has only the frames that the adapter missed. */
	if (isnan(overruns))
		overruns = res_num(nic, "rx_missed");
	if (isnan(overruns) && dropped >= res_num(rx, "lost") / 2)
		return dropped;
	/* Some drivers count an overrun among the drops as well. */
	return isnan(overruns) ? NAN : fmax(overruns, dropped);
}

static void advise_receiver(json_object *v, json_object *port)
{
	if (res_is(port, "rx.driver", "ixgbe") &&
	    !res_is(port, "rx.hook", "xdp"))
		verdict_advice(
			v,
			"count in XDP, which costs far less a frame: add --xdp-recv");
	if (!(res_num(port, "rx.queues") > 1))
		verdict_advice(
			v,
			"spread the frames over the receive queues: add --src " SPREAD_SOURCES);
	verdict_advice(v, "see the rings and interrupts: wirerate inspect %s",
		       word_of(port, "rx.dev").s);
}

/*
 * An adapter falls behind when its CPU is slow, but also when its bus is. A
 * ring with no buffer left is the CPU's doing.
 */
static json_object *blame_receiver(json_object *port)
{
	json_object *rx = res_get(port, "rx"), *v;
	double seconds = res_num(port, "tx.seconds");
	double busy = res_num(rx, "busiest_interrupt_seconds");

	if (isnan(busy))
		busy = res_num(rx, "busiest_core_seconds");
	if (!(busy / seconds < BUSY_SHARE && seconds > LOAD_SECONDS) ||
	    res_u64(rx, "nic.rx_no_buffer")) {
		v = raw_verdict_open(port, LIMIT_RECEIVER_CPU);
	} else {
		v = raw_verdict_open(port, LIMIT_UNDETERMINED);
		verdict_evidence(
			v,
			"no core of the receiver spent over %s of the run on frames",
			fmt_percent(100 * busy / seconds).s);
		verdict_suspect(v, LIMIT_BUS);
		verdict_suspect(v, LIMIT_RECEIVER_CPU);
	}
	advise_receiver(v, port);
	return v;
}

bool judge_far_pause(json_object *port)
{
	double sent = res_num(port, "rx.nic.tx_pause");

	if (!(sent > 0) || sent < res_num(port, "tx.nic.rx_pause") / 2)
		return false;
	verdict_evidence(blame_receiver(port),
			 "%s could not keep up, and sent %s pause frames",
			 text_of(port, "rx.dev"), fmt_count(sent).s);
	return true;
}

json_object *judge_corruption(json_object *o, json_object *port)
{
	json_object *v = verdict_set(o, LIMIT_CORRUPTION),
		    *rx = res_get(port, "rx");

	verdict_evidence(
		v,
		"%s frames reached %s with a good CRC and a bad checksum, and %s arrived intact",
		COUNT(rx, "corrupt"), text_of(rx, "dev"), COUNT(rx, "frames"));
	verdict_advice(
		v,
		"a cable would spoil the CRC too, so suspect a device on the path, or either adapter, its slot or its host's memory");
	return v;
}

static void blame_cable(json_object *port, json_object *rx)
{
	json_object *v = raw_verdict_open(port, LIMIT_LOSS);

	verdict_evidence(
		v,
		"%s lost %s frames (%s), and counted %s errors, %s of them bad CRCs",
		text_of(rx, "dev"), COUNT(rx, "lost"),
		PERCENT(rx, "lost_percent"), COUNT(rx, "nic.rx_errors"),
		COUNT(rx, "crc_errors"));
	verdict_advice(v,
		       "errors point to the cable or a connector; try another");
}

static void blame_path(json_object *port, json_object *rx)
{
	/* A switch that obeys our far port drops what it then has no room for. */
	bool paused = res_u64(rx, "nic.tx_pause") &&
		      res_num(port, "tx.nic.rx_pause") == 0;
	bool sure = !res_u64(rx, "frames") ||
		    (!isnan(host_drops(rx)) && !paused);
	json_object *v =
		raw_verdict_open(port, sure ? LIMIT_LOSS : LIMIT_UNDETERMINED);

	if (sure) {
		verdict_evidence(
			v,
			"%s frames (%s) never reached %s, whose host dropped %s and saw %s errors",
			COUNT(rx, "lost"), PERCENT(rx, "lost_percent"),
			text_of(rx, "dev"), fmt_count(host_drops(rx)).s,
			COUNT(rx, "nic.rx_errors"));
	} else {
		verdict_evidence(
			v, "%s frames (%s) were lost, and %s %s",
			COUNT(rx, "lost"), PERCENT(rx, "lost_percent"),
			text_of(rx, "dev"),
			paused ? "asked the path to pause" :
				 "does not count the frames that it drops");
		verdict_suspect(v, LIMIT_LOSS);
		verdict_suspect(v, LIMIT_RECEIVER_CPU);
	}
	verdict_advice(
		v,
		"a lower --rate: loss that then ends is a slower hop, which --link can name, and loss that stays is a fault");
}

/* Damage comes first, since a slow host drops frames on any link. */
static void judge_loss(json_object *port, json_object *rx)
{
	double errors = res_num(
		rx, res_get(rx, "crc_errors") ? "crc_errors" : "nic.rx_errors");
	double half = res_num(rx, "lost") / 2;

	if (res_num(rx, "corrupt") >= half)
		judge_corruption(port, port);
	else if (errors >= half || errors > host_drops(rx))
		blame_cable(port, rx);
	else if (host_drops(rx) >= half && res_u64(rx, "frames"))
		verdict_evidence(
			blame_receiver(port),
			"%s lost %s frames (%s), and its own host dropped %s",
			text_of(rx, "dev"), COUNT(rx, "lost"),
			PERCENT(rx, "lost_percent"),
			fmt_count(host_drops(rx)).s);
	else
		blame_path(port, rx);
}

/* A queue in the sender's own ring ends with its last frame, and this does not. */
static bool queued_on_the_way(json_object *port)
{
	json_object *v;

	if (!delay_grew(port) ||
	    !(res_num(port, "rx.seconds") >
	      res_num(port, "tx.seconds") * (1 + GROWTH_PERCENT / 200)))
		return false;
	if (judge_far_pause(port))
		return true;
	if (res_num(port, "rx.busiest_interrupt_seconds") >
	    2 * BUSY_SHARE * res_num(port, "rx.seconds")) {
		verdict_evidence(blame_receiver(port),
				 "frames piled up in the rings of %s",
				 text_of(port, "rx.dev"));
		return true;
	}
	v = raw_verdict_open(port, LIMIT_SLOWER_HOP);
	verdict_evidence(
		v,
		"frames reached %s at only %s, and their delay grew until the end: something on the way is queueing them",
		text_of(port, "rx.dev"), BPS(port, "rx.wire_bps"));
	verdict_advice(
		v,
		"find the slower hop, or if it is meant to be there give its speed as --link");
	return true;
}

bool judge_arrivals(json_object *port)
{
	json_object *rx = res_get(port, "rx");

	if (!rx)
		return false;
	if (!res_get(rx, "lost")) {
		verdict_evidence(raw_verdict_open(port, LIMIT_UNDETERMINED),
				 "how many of the frames reached %s is unknown",
				 text_of(rx, "dev"));
		return true;
	}
	if (res_num(rx, "lost") == 0)
		return queued_on_the_way(port);
	judge_loss(port, rx);
	return true;
}
