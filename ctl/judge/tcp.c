// SPDX-License-Identifier: GPL-2.0
/*
 * What limited TCP. The first rule that fits decides, and the order matters:
 * the kernel's timers blame the window even on a full link, and miss a small
 * send buffer under TCP_NODELAY.
 */
#include "cli/format.h"
#include "judge/tcp.h"
#include "judge/wire.h"

#define AT_CEILING_PERCENT 95
/* A shaper that counts no preamble, gap or FCS lets this much through. */
#define ABOVE_CEILING_PERCENT 103
#define FULL_CORE_PERCENT 90
/* A core with this much interrupt work serves the traffic, whoever runs there. */
#define NETWORK_CORE_PERCENT 30
#define MOSTLY_PERCENT 50
#define OFTEN_PERCENT 20
#define LOSSY_PERCENT 0.1

/* One direction of the data. Whatever was not observed is NULL or NAN. */
struct way {
	json_object *judged; /* takes the verdict */
	json_object *tcp; /* NULL for another program's connection */
	json_object *load; /* of this host, for another program's */
	json_object *sender, *receiver; /* each has a "socket" */
	double bps, ceiling_bps, percent, flows;
	const char *label;
};

static double sent(const struct way *w, const char *key)
{
	return res_num(res_get(w->sender, "socket"), key);
}

/* For a command to paste. A public server does not name its port. */
static struct fmt dev_of(json_object *o, const char *path)
{
	return res_str(o, path) ? word_of(o, path) : (struct fmt){ "DEV" };
}

static json_object *open_verdict(const struct way *w, enum limit limit)
{
	json_object *v = verdict_set(w->judged, limit);

	if (isnan(w->percent))
		verdict_evidence(v, "%s was %s", w->label,
				 fmt_si(w->bps, "b/s").s);
	else
		verdict_evidence(v,
				 "%s was %s, %s of the %s that the link allows",
				 w->label, fmt_si(w->bps, "b/s").s,
				 fmt_percent(w->percent).s,
				 fmt_si(w->ceiling_bps, "b/s").s);
	return v;
}

static bool filled_the_link(const struct way *w)
{
	if (!(w->percent >= AT_CEILING_PERCENT &&
	      w->percent <= ABOVE_CEILING_PERCENT))
		return false;
	open_verdict(w, LIMIT_LINK);
	return true;
}

/* About half of a receive buffer is overhead, so a quarter is a deep queue. */
static bool has_backlog(const struct way *w)
{
	return res_num(w->receiver, "socket.unread_bytes") >=
	       res_num(w->receiver, "socket.rcvbuf_bytes") / 4;
}

static bool runs_on(json_object *end, json_object *core)
{
	json_object *cpu;

	res_for_each(cpu, end, "cpus")
		if (res_num(cpu, "") == res_num(core, "cpu"))
			return true;
	return false;
}

static double interrupt_percent(json_object *core)
{
	return res_num(core, "softirq_percent") +
	       fmax(res_num(core, "irq_percent"), 0);
}

/*
 * A full core that worked for @end. On one host both ends see every core, and
 * one that only takes interrupts counts as the receiver's.
 */
static json_object *full_core(const struct way *w, json_object *end)
{
	bool shared = res_true(w->tcp, "same_host");
	json_object *core = res_get(end, "load.busiest");

	if (!shared && !res_len(end, "load.cores"))
		return res_num(core, "busy_percent") >= FULL_CORE_PERCENT ?
			       core :
			       NULL;
	res_for_each(core, end, "load.cores") {
		if (!(res_num(core, "busy_percent") >= FULL_CORE_PERCENT))
			continue;
		if (runs_on(end, core))
			return core;
		if (interrupt_percent(core) >= NETWORK_CORE_PERCENT &&
		    (!shared ||
		     (end == w->receiver && !runs_on(w->sender, core))))
			return core;
	}
	return NULL;
}

static bool out_of_cpu(const struct way *w)
{
	json_object *tx = full_core(w, w->sender), *v;
	json_object *rx = full_core(w, w->receiver), *core, *end;
	bool receiver = rx &&
			(!tx || has_backlog(w) ||
			 sent(w, "rwnd_limited_percent") >= OFTEN_PERCENT);

	if (!tx && !rx)
		return false;
	core = receiver ? rx : tx;
	end = receiver ? w->receiver : w->sender;
	v = open_verdict(w, receiver ? LIMIT_RECEIVER_CPU : LIMIT_SENDER_CPU);
	verdict_evidence(v,
			 "the %s's CPU %s was %s busy, and the mean of all %s",
			 receiver ? "receiver" : "sender", COUNT(core, "cpu"),
			 PERCENT(core, "busy_percent"),
			 PERCENT(end, "load.mean_percent"));
	if (tx && rx)
		verdict_evidence(v, "the other end's CPU %s was full too",
				 COUNT(receiver ? tx : rx, "cpu"));
	if (runs_on(end, core) && interrupt_percent(core) >= OFTEN_PERCENT) {
		verdict_evidence(
			v,
			"that core ran both the program and the interrupts, which took %s",
			fmt_percent(interrupt_percent(core)).s);
		verdict_advice(
			v, "part them with --cpus, --peer-cpus and --irq-cpus");
	}
	verdict_advice(
		v,
		"spread the work over more cores with --flows, or lessen it with a larger MTU");
	return true;
}

static bool slow_reader(const struct way *w)
{
	json_object *v;

	/* A sender that is in view must have been held up by it. */
	if (!has_backlog(w) || sent(w, "rwnd_limited_percent") < OFTEN_PERCENT)
		return false;
	v = open_verdict(w, LIMIT_RECEIVER_APPLICATION);
	verdict_evidence(v, "%s lay unread in the receiver's buffer of %s",
			 BYTES(w->receiver, "socket.unread_bytes"),
			 BYTES(w->receiver, "socket.rcvbuf_bytes"));
	verdict_advice(
		v,
		"see what the receiving program waits for; a larger buffer will not help");
	return true;
}

/* What a flow needs in flight to fill its share of the link. */
static void advise_buffer(const struct way *w, json_object *v,
			  const char *option, const char *sysctl)
{
	double bytes = w->ceiling_bps / 8 * sent(w, "rtt_min_ns") /
		       NSEC_PER_SEC / w->flows;

	if (bytes > 0)
		verdict_evidence(
			v,
			"the link holds %s a flow in its least round trip of %s",
			fmt_bytes(round(bytes)).s,
			NS(w->sender, "socket.rtt_min_ns"));
	verdict_advice(
		v,
		"raise %s, or leave it unset and raise the sysctl net.ipv4.%s",
		option, sysctl);
}

static bool small_window(const struct way *w)
{
	json_object *v;

	if (!(sent(w, "rwnd_limited_percent") >= MOSTLY_PERCENT))
		return false;
	v = open_verdict(w, LIMIT_RECEIVE_WINDOW);
	verdict_evidence(
		v,
		"the sender waited on the receiver's window of %s for %s of the time",
		BYTES(w->sender, "socket.peer_window_bytes"),
		PERCENT(w->sender, "socket.rwnd_limited_percent"));
	advise_buffer(w, v, w->tcp ? "--rcvbuf" : "the receiver's SO_RCVBUF",
		      "tcp_rmem");
	if (!res_get(w->receiver, "socket.unread_bytes"))
		verdict_advice(
			v,
			"a slow reader closes the window too; to tell, run wirerate sockets at the receiver");
	return true;
}

static bool small_send_buffer(const struct way *w)
{
	json_object *v, *s = res_get(w->sender, "socket");

	if (!(sent(w, "sndbuf_limited_percent") >= MOSTLY_PERCENT) &&
	    !(sent(w, "app_limited_percent") >= MOSTLY_PERCENT &&
	      sent(w, "sndbuf_full_percent") >= MOSTLY_PERCENT))
		return false;
	v = open_verdict(w, LIMIT_SEND_BUFFER);
	verdict_evidence(
		v,
		"the send buffer of %s was full in %s of the samples, yet TCP had run out of data in %s",
		BYTES(s, "sndbuf_bytes"), PERCENT(s, "sndbuf_full_percent"),
		PERCENT(s, "app_limited_percent"));
	advise_buffer(w, v, w->tcp ? "--sndbuf" : "the sender's SO_SNDBUF",
		      "tcp_wmem");
	return true;
}

static bool has_transactions(const struct way *w)
{
	return res_is(w->tcp, "pattern", "rr") ||
	       res_is(w->tcp, "pattern", "crr");
}

/* A socket that is not busy has nothing to send and nothing in flight. */
static bool slow_writer(const struct way *w)
{
	double starved = fmax(sent(w, "app_limited_percent"),
			      100 - sent(w, "busy_percent"));
	json_object *v, *core = res_get(w->load, "busiest");

	if (has_transactions(w) || !(starved >= MOSTLY_PERCENT))
		return false;
	v = open_verdict(w, LIMIT_SENDER_APPLICATION);
	verdict_evidence(
		v,
		"TCP had run out of data for %s of the time, and its buffer was full for only %s",
		fmt_percent(starved).s,
		PERCENT(w->sender, "socket.sndbuf_full_percent"));
	if (res_num(core, "busy_percent") >= FULL_CORE_PERCENT)
		verdict_evidence(v,
				 "CPU %s was full, perhaps with that program",
				 COUNT(core, "cpu"));
	verdict_advice(
		v,
		"see what the sending program waits for: a disk, a CPU or its peer's answers");
	return true;
}

static bool paused(const struct way *w)
{
	json_object *v;

	if (has_transactions(w) || res_true(w->sender, "port.ignores_pause") ||
	    !res_u64(w->sender, "port.counters.rx_pause"))
		return false;
	v = open_verdict(w, LIMIT_PAUSE);
	verdict_evidence(v, "the sender's port received %s pause frames",
			 COUNT(w->sender, "port.counters.rx_pause"));
	verdict_advice(v, PAUSE_ADVICE, dev_of(w->sender, "port.dev").s);
	return true;
}

/*
 * Rarer loss counts only if it explains the rate, by Mathis et al. (1997): a
 * flow gets about MSS / RTT x 1.22 / sqrt(loss).
 */
static bool lost_segments(const struct way *w)
{
	double loss =
		ratio(sent(w, "retransmits"), sent(w, "data_segments_out"));
	double allowed = 8 * sent(w, "mss_bytes") * NSEC_PER_SEC /
			 sent(w, "rtt_ns") * 1.22 / sqrt(loss);
	json_object *v;

	if (!(100 * loss >= LOSSY_PERCENT) &&
	    !(w->bps / w->flows >= allowed / 2))
		return false;
	v = open_verdict(w, LIMIT_LOSS);
	verdict_evidence(
		v,
		"%s of %s segments were resent (%s), and the congestion window averaged %s",
		COUNT(w->sender, "socket.retransmits"),
		COUNT(w->sender, "socket.data_segments_out"),
		fmt_percent(100 * loss).s,
		COUNT(w->sender, "socket.cwnd_segments"));
	verdict_advice(
		v,
		"look for errors and drops along the path; if a slower hop overflows, give its speed as --link");
	return true;
}

static bool waited_for_answers(const struct way *w)
{
	json_object *v;

	if (!has_transactions(w))
		return false;
	v = open_verdict(w, LIMIT_LATENCY);
	verdict_evidence(
		v,
		"each flow waits for its answers: %s transactions a second, at a median of %s",
		COUNT(w->tcp, "transactions_per_second"),
		NS(w->tcp, "latency_ns.p50"));
	verdict_advice(v, "keep more in flight with --flows%s",
		       res_is(w->tcp, "pattern", "rr") ? " or --burst" : "");
	verdict_advice(
		v,
		"on a short path, see the interrupt moderation: wirerate inspect %s",
		dev_of(w->tcp, "near.port.dev").s);
	return true;
}

static bool unexplained(const struct way *w)
{
	json_object *v = open_verdict(w, LIMIT_UNDETERMINED);

	if (isnan(sent(w, "rwnd_limited_percent"))) {
		verdict_evidence(v, "the sender's socket is out of view");
		verdict_advice(v, "run wirerate sockets at the sender");
		return true;
	}
	verdict_evidence(
		v, "neither %sa buffer, the programs nor loss held it back",
		w->tcp ? "a core, " : "");
	if (!(w->percent < AT_CEILING_PERCENT)) {
		verdict_suspect(v, LIMIT_LINK);
		verdict_advice(v, "give the path's true speed as --link");
		return true;
	}
	verdict_suspect(v, LIMIT_BUS);
	verdict_advice(
		v,
		"raw frames tell the bus or a slower hop from the stack: wirerate compare %s --to PORT",
		dev_of(w->tcp, "near.port.dev").s);
	return true;
}

static bool (*const rules[])(const struct way *w) = {
	filled_the_link,    out_of_cpu,	 slow_reader, small_window,
	small_send_buffer,  slow_writer, paused,      lost_segments,
	waited_for_answers, unexplained,
};

static void judge_way(const struct way *w)
{
	if (!(w->bps > 0) && !(sent(w, "busy_ns") > 0) && !has_backlog(w)) {
		verdict_evidence(verdict_set(w->judged, LIMIT_UNDETERMINED),
				 "no data moved");
		return;
	}
	for (size_t i = 0; !rules[i](w); i++)
		;
}

/* Of a duplex stream the slower way tells, and of transactions the fuller. */
static bool judged_in_reverse(json_object *tcp)
{
	double back = res_num(tcp, "reverse_goodput_bps");

	if (res_is(tcp, "pattern", "duplex"))
		return back < res_num(tcp, "goodput_bps");
	return back > res_num(tcp, "goodput_bps");
}

static void judge_test(json_object *judged, json_object *tcp)
{
	bool back = judged_in_reverse(tcp);
	bool far = back || res_is(tcp, "pattern", "reverse");
	struct way w = {
		.judged = judged,
		.tcp = tcp,
		.sender = res_get(tcp, far ? "far" : "near"),
		.receiver = res_get(tcp, far ? "near" : "far"),
		.bps = res_num(tcp,
			       back ? "reverse_goodput_bps" : "goodput_bps"),
		.ceiling_bps = res_num(tcp, back ? "reverse_ceiling_bps" :
						   "ceiling_bps"),
		.flows = fmax(res_num(tcp, "settings.flows"), 1),
		.label = back ? "reverse goodput" : "goodput",
	};

	w.percent = res_num(tcp, back ? "reverse_ceiling_percent" :
					"ceiling_percent");
	if (isnan(w.percent))
		w.percent = 100 * ratio(w.bps, w.ceiling_bps);
	if (res_get(tcp, "in_turn")) {
		w.label = "goodput of the two ways in turn";
		w.bps = res_num(tcp, "in_turn.goodput_bps");
		w.ceiling_bps = res_num(tcp, "in_turn.ceiling_bps");
	}
	judge_way(&w);
}

void judge_tcp(json_object *result)
{
	json_object *point;

	res_for_each(point, result, "sweep.points")
		judge_test(point, point);
	if (res_get(result, "tcp"))
		judge_test(result, res_get(result, "tcp"));
}

/* The other end of each connection that has both on this host. */
static json_object *other_end(json_object *by_ends, json_object *s)
{
	char key[160];

	snprintf(key, sizeof(key), "%s %s", text_of(s, "remote"),
		 text_of(s, "local"));
	return json_object_object_get(by_ends, key);
}

static bool is_sender(json_object *s)
{
	double out = res_num(s, "send_bps"), in = res_num(s, "receive_bps");

	return out > in || (out == in && !res_u64(s, "socket.unread_bytes"));
}

static double socket_ceiling(json_object *s, double link_bps)
{
	return wire_tcp_goodput_bps(&(struct wire_tcp){
		.link_bps = link_bps,
		.mss = res_num(s, "socket.mss_bytes"),
		.ipv6 = *text_of(s, "local") == '[',
		.timestamps = res_true(s, "socket.timestamps"),
	});
}

void judge_sockets(json_object *result)
{
	json_object *by_ends = res_new(), *s;
	char key[160];

	res_for_each(s, result, "sockets") {
		snprintf(key, sizeof(key), "%s %s", text_of(s, "local"),
			 text_of(s, "remote"));
		res_set(by_ends, key, json_object_get(s));
	}
	res_for_each(s, result, "sockets") {
		json_object *other = other_end(by_ends, s);
		struct way w = {
			.judged = s,
			.load = res_get(result, "load"),
			.sender = is_sender(s) ? s : other,
			.receiver = is_sender(s) ? other : s,
			.bps = res_num(s, "goodput_bps"),
			.ceiling_bps =
				socket_ceiling(s, res_num(result, "link_bps")),
			.flows = 1,
			.label = "goodput",
		};

		w.percent = 100 * ratio(w.bps, w.ceiling_bps);
		judge_way(&w);
		if (!s_i)
			verdict_copy(result, res_get(s, "verdict"));
	}
	json_object_put(by_ends);
}
