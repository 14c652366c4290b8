// SPDX-License-Identifier: GPL-2.0
/*
 * What limited TCP. The first rule that fits decides, and the order matters:
 * the kernel's timers blame the window even on a full link, and miss a small
 * send buffer under TCP_NODELAY.
 */
#include "base/wire.h"
#include "judge/judge.h"

#define AT_CEILING_PERCENT 95
/* A shaper that counts no preamble, gap or FCS lets this much through. */
#define ABOVE_CEILING_PERCENT 103
#define FULL_CORE_PERCENT 90
/* A core with this much interrupt work serves the traffic, whoever runs there. */
#define NETWORK_CORE_PERCENT 30
#define MOSTLY_PERCENT 50
#define OFTEN_PERCENT 20
#define LOSSY_PERCENT 0.1

/* One direction of the data. Whatever was not observed is unknown. */
struct transfer {
	struct verdict *verdict;
	const struct tcp_result *tcp;
	const struct load
		*load; /* of this host, for another program's connection */
	const struct tcp_side *sender, *receiver;
	const struct socket_stats *out, *in; /* their sockets */
	double bps, ceiling_bps, percent, flows;
	const char *label;
	bool ours; /* it is a test of ours, and not another program's connection */
};

/* For a command to paste. A public server does not name its port. */
static struct fmt dev_of(const struct tcp_side *side)
{
	return word_of(side->port.dev ?: "DEV");
}

static struct verdict *open_verdict(const struct transfer *w, enum limit limit)
{
	struct verdict *v = verdict_set(w->verdict, limit);

	if (isnan(w->percent))
		verdict_evidence(v, "%s was %s", w->label, BPS(w->bps));
	else
		verdict_evidence(v,
				 "%s was %s, %s of the %s that the link allows",
				 w->label, BPS(w->bps),
				 fmt_percent(w->percent).s,
				 BPS(w->ceiling_bps));
	return v;
}

static bool filled_the_link(const struct transfer *w)
{
	if (!(w->percent >= AT_CEILING_PERCENT &&
	      w->percent <= ABOVE_CEILING_PERCENT))
		return false;
	open_verdict(w, LIMIT_LINK);
	return true;
}

/* About half of a receive buffer is overhead, so a quarter is a deep queue. */
static bool has_backlog(const struct transfer *w)
{
	return w->in->unread_bytes >= w->in->rcvbuf_bytes / 4;
}

static bool runs_on(const struct tcp_side *end, const struct core_load *core)
{
	for (unsigned int i = 0; i < end->cpus.n; i++)
		if (end->cpus.item[i] == core->cpu)
			return true;
	return false;
}

static double interrupt_percent(const struct core_load *core)
{
	return core->softirq_percent + fmax(core->irq_percent, 0);
}

/*
 * A full core that worked for @end. On one host both ends see every core, and
 * one that only takes interrupts counts as the receiver's.
 */
static const struct core_load *full_core(const struct transfer *w,
					 const struct tcp_side *end)
{
	bool shared = w->tcp->same_host;

	if (!shared && !end->load.cores.n &&
	    end->load.busiest.busy_percent >= FULL_CORE_PERCENT)
		return &end->load.busiest;
	for_each(core, end->load.cores) {
		if (!(core->busy_percent >= FULL_CORE_PERCENT))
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

static bool out_of_cpu(const struct transfer *w)
{
	const struct core_load *tx = full_core(w, w->sender);
	const struct core_load *rx = full_core(w, w->receiver), *core;
	const struct tcp_side *end;
	struct verdict *v;
	bool receiver = rx && (!tx || has_backlog(w) ||
			       w->out->rwnd_limited_percent >= OFTEN_PERCENT);

	if (!tx && !rx)
		return false;
	core = receiver ? rx : tx;
	end = receiver ? w->receiver : w->sender;
	v = open_verdict(w, receiver ? LIMIT_RECEIVER_CPU : LIMIT_SENDER_CPU);
	verdict_evidence(v,
			 "the %s's CPU %s was %s busy, and the mean of all %s",
			 receiver ? "receiver" : "sender", COUNT(core->cpu),
			 PERCENT(core->busy_percent),
			 PERCENT(end->load.mean_percent));
	if (tx && rx)
		verdict_evidence(v, "the other end's CPU %s was full too",
				 COUNT(receiver ? tx->cpu : rx->cpu));
	if (runs_on(end, core) && interrupt_percent(core) >= OFTEN_PERCENT) {
		verdict_evidence(
			v,
			"that core ran both the program and the interrupts, which took %s",
			fmt_percent(interrupt_percent(core)).s);
		verdict_advice(
			v, ADVICE_OPTION,
			"part them with --cpus, --peer-cpus and --irq-cpus");
	}
	verdict_advice(
		v, ADVICE_OPTION,
		"spread the work over more cores with --flows, or lessen it with a larger MTU");
	return true;
}

static bool slow_reader(const struct transfer *w)
{
	struct verdict *v;

	/* A sender that is in view must have been held up by it. */
	if (!has_backlog(w) || w->out->rwnd_limited_percent < OFTEN_PERCENT)
		return false;
	v = open_verdict(w, LIMIT_RECEIVER_APPLICATION);
	verdict_evidence(v, "%s lay unread in the receiver's buffer of %s",
			 BYTES(w->in->unread_bytes),
			 BYTES(w->in->rcvbuf_bytes));
	verdict_advice(
		v, ADVICE_CHECK,
		"see what the receiving program waits for; a larger buffer will not help");
	return true;
}

/* What a flow needs in flight to fill its share of the link. */
static void advise_buffer(const struct transfer *w, struct verdict *v,
			  const char *option, const char *sysctl)
{
	double bytes = w->ceiling_bps / 8 * w->out->rtt_min_ns / NSEC_PER_SEC /
		       w->flows;

	if (bytes > 0)
		verdict_evidence(
			v,
			"the link holds %s a flow in its least round trip of %s",
			fmt_bytes(round(bytes)).s, NS(w->out->rtt_min_ns));
	verdict_advice(
		v, ADVICE_CHECK,
		"raise %s, or leave it unset and raise the sysctl net.ipv4.%s",
		option, sysctl);
}

static bool small_window(const struct transfer *w)
{
	struct verdict *v;

	if (!(w->out->rwnd_limited_percent >= MOSTLY_PERCENT))
		return false;
	v = open_verdict(w, LIMIT_RECEIVE_WINDOW);
	verdict_evidence(
		v,
		"the sender waited on the receiver's window of %s for %s of the time",
		BYTES(w->out->peer_window_bytes),
		PERCENT(w->out->rwnd_limited_percent));
	advise_buffer(w, v, w->ours ? "--rcvbuf" : "the receiver's SO_RCVBUF",
		      "tcp_rmem");
	if (!known(w->in->unread_bytes))
		verdict_advice(
			v, ADVICE_RUN,
			"a slow reader closes the window too; to tell, run wirerate sockets at the receiver");
	return true;
}

static bool small_send_buffer(const struct transfer *w)
{
	const struct socket_stats *s = w->out;
	struct verdict *v;

	if (!(w->out->sndbuf_limited_percent >= MOSTLY_PERCENT) &&
	    !(w->out->app_limited_percent >= MOSTLY_PERCENT &&
	      w->out->sndbuf_full_percent >= MOSTLY_PERCENT))
		return false;
	v = open_verdict(w, LIMIT_SEND_BUFFER);
	verdict_evidence(
		v,
		"the send buffer of %s was full in %s of the samples, yet TCP had run out of data in %s",
		BYTES(s->sndbuf_bytes), PERCENT(s->sndbuf_full_percent),
		PERCENT(s->app_limited_percent));
	advise_buffer(w, v, w->ours ? "--sndbuf" : "the sender's SO_SNDBUF",
		      "tcp_wmem");
	return true;
}

/* A socket that is not busy has nothing to send and nothing in flight. */
static bool slow_writer(const struct transfer *w)
{
	double starved =
		fmax(w->out->app_limited_percent, 100 - w->out->busy_percent);
	const struct core_load *core = &w->load->busiest;
	struct verdict *v;

	if (has_transactions(w->tcp->pattern) || !(starved >= MOSTLY_PERCENT))
		return false;
	v = open_verdict(w, LIMIT_SENDER_APPLICATION);
	verdict_evidence(
		v,
		"TCP had run out of data for %s of the time, and its buffer was full for only %s",
		PERCENT(starved), PERCENT(w->out->sndbuf_full_percent));
	if (core->busy_percent >= FULL_CORE_PERCENT)
		verdict_evidence(v,
				 "CPU %s was full, perhaps with that program",
				 COUNT(core->cpu));
	verdict_advice(
		v, ADVICE_CHECK,
		"see what the sending program waits for: a disk, a CPU or its peer's answers");
	return true;
}

static bool paused(const struct transfer *w)
{
	struct verdict *v;

	if (has_transactions(w->tcp->pattern) ||
	    w->sender->port.ignores_pause.yes ||
	    !(w->sender->port.counters.rx_pause > 0))
		return false;
	v = open_verdict(w, LIMIT_PAUSE);
	verdict_evidence(v, "the sender's port received %s pause frames",
			 COUNT(w->sender->port.counters.rx_pause));
	verdict_advice(v, ADVICE_CHECK, PAUSE_ADVICE, dev_of(w->sender).s);
	return true;
}

/*
 * Rarer loss counts only if it explains the rate, by Mathis et al. (1997): a
 * flow gets about MSS / RTT x 1.22 / sqrt(loss).
 */
static bool lost_segments(const struct transfer *w)
{
	double loss = ratio(w->out->retransmits, w->out->data_segments_out);
	double allowed = 8 * w->out->mss_bytes * NSEC_PER_SEC / w->out->rtt_ns *
			 1.22 / sqrt(loss);
	struct verdict *v;

	if (!(100 * loss >= LOSSY_PERCENT) &&
	    !(w->bps / w->flows >= allowed / 2))
		return false;
	v = open_verdict(w, LIMIT_LOSS);
	verdict_evidence(
		v,
		"%s of %s segments were resent (%s), and the congestion window averaged %s",
		COUNT(w->out->retransmits), COUNT(w->out->data_segments_out),
		fmt_percent(100 * loss).s, COUNT(w->out->cwnd_segments));
	verdict_advice(
		v, ADVICE_OPTION,
		"look for errors and drops along the path; if a slower hop overflows, give its speed as --link");
	return true;
}

static bool waited_for_answers(const struct transfer *w)
{
	struct verdict *v;

	if (!has_transactions(w->tcp->pattern))
		return false;
	v = open_verdict(w, LIMIT_LATENCY);
	verdict_evidence(
		v,
		"each flow waits for its answers: %s transactions a second, at a median of %s",
		COUNT(w->tcp->transactions_per_second),
		NS(w->tcp->latency_ns.p50));
	verdict_advice(v, ADVICE_OPTION, "keep more in flight with --flows%s",
		       w->tcp->pattern == PATTERN_RR ? " or --burst" : "");
	verdict_advice(
		v, ADVICE_RUN,
		"on a short path, see the interrupt moderation: wirerate inspect %s",
		dev_of(&w->tcp->side[NEAR]).s);
	return true;
}

static bool unexplained(const struct transfer *w)
{
	struct verdict *v = open_verdict(w, LIMIT_UNDETERMINED);

	if (isnan(w->out->rwnd_limited_percent)) {
		verdict_evidence(v, "the sender's socket is out of view");
		verdict_advice(v, ADVICE_RUN,
			       "run wirerate sockets at the sender");
		return true;
	}
	verdict_evidence(
		v, "neither %sa buffer, the programs nor loss held it back",
		w->ours ? "a core, " : "");
	if (!(w->percent < AT_CEILING_PERCENT)) {
		verdict_suspect(v, LIMIT_LINK);
		verdict_advice(v, ADVICE_OPTION,
			       "give the path's true speed as --link");
		return true;
	}
	verdict_suspect(v, LIMIT_BUS);
	verdict_advice(
		v, ADVICE_RUN,
		"raw frames tell the bus or a slower hop from the stack: wirerate compare %s --to PORT",
		dev_of(&w->tcp->side[NEAR]).s);
	return true;
}

static bool (*const rules[])(const struct transfer *w) = {
	filled_the_link,    out_of_cpu,	 slow_reader, small_window,
	small_send_buffer,  slow_writer, paused,      lost_segments,
	waited_for_answers, unexplained,
};

static void judge_way(const struct transfer *w)
{
	if (!(w->bps > 0) && !(w->out->busy_ns > 0) && !has_backlog(w)) {
		verdict_evidence(verdict_set(w->verdict, LIMIT_UNDETERMINED),
				 "no data moved");
		return;
	}
	for (size_t i = 0; !rules[i](w); i++)
		;
}

/* Of a duplex stream the slower way tells, and of transactions the fuller. */
static bool judged_in_reverse(const struct tcp_result *tcp)
{
	if (tcp->pattern == PATTERN_DUPLEX)
		return tcp->reverse_goodput_bps < tcp->goodput_bps;
	return tcp->reverse_goodput_bps > tcp->goodput_bps;
}

static void judge_test(struct verdict *verdict, const struct tcp_result *tcp)
{
	bool back = judged_in_reverse(tcp);
	enum side from = back || tcp->pattern == PATTERN_REVERSE ? FAR : NEAR;
	struct transfer w = {
		.verdict = verdict,
		.tcp = tcp,
		.load = BLANK(load),
		.sender = &tcp->side[from],
		.receiver = &tcp->side[!from],
		.out = &tcp->side[from].socket,
		.in = &tcp->side[!from].socket,
		.bps = back ? tcp->reverse_goodput_bps : tcp->goodput_bps,
		.ceiling_bps = back ? tcp->reverse_ceiling_bps :
				      tcp->ceiling_bps,
		.percent = back ? tcp->reverse_ceiling_percent :
				  tcp->ceiling_percent,
		.flows = (double)MAX(tcp->settings.flows, 1),
		.label = back ? "reverse goodput" : "goodput",
		.ours = true,
	};

	if (isnan(w.percent))
		w.percent = 100 * ratio(w.bps, w.ceiling_bps);
	if (record_known(&tcp->in_turn)) {
		w.label = "goodput of the two ways in turn";
		w.bps = tcp->in_turn.goodput_bps;
		w.ceiling_bps = tcp->in_turn.ceiling_bps;
	}
	judge_way(&w);
}

void judge_tcp(struct run *run)
{
	for_each(point, run->sweep.points)
		judge_test(&point->verdict, &point->tcp);
	if (record_known(&run->tcp))
		judge_test(&run->verdict, &run->tcp);
}

/* Its other end, if that too is on this host. */
static const struct connection *other_end(const struct connections *all,
					  const struct connection *s)
{
	for_each(other, all->sockets)
		if (text_is(other->local, s->remote) &&
		    text_is(other->remote, s->local))
			return other;
	return BLANK(connection);
}

static void judge_connection(struct connection *s,
			     const struct connections *all)
{
	const struct socket_stats *other = &other_end(all, s)->socket;
	bool sends = s->send_bps > s->receive_bps ||
		     (s->send_bps == s->receive_bps &&
		      !(s->socket.unread_bytes > 0));
	struct wire_tcp wire = {
		.link_bps = all->link_bps,
		.mss = s->socket.mss_bytes,
		.ipv6 = *text_of(s->local) == '[',
		.timestamps = s->socket.timestamps.yes,
	};
	struct transfer w = {
		.verdict = &s->verdict,
		.tcp = BLANK(tcp_result),
		.load = &all->load,
		.sender = BLANK(tcp_side),
		.receiver = BLANK(tcp_side),
		.out = sends ? &s->socket : other,
		.in = sends ? other : &s->socket,
		.bps = s->goodput_bps,
		.ceiling_bps = wire_tcp_goodput_bps(&wire),
		.flows = 1,
		.label = "goodput",
	};

	w.percent = 100 * ratio(w.bps, w.ceiling_bps);
	judge_way(&w);
}

void judge_sockets(struct connections *all, struct verdict *whole)
{
	for_each(s, all->sockets)
		judge_connection(s, all);
	if (all->sockets.n)
		verdict_copy(whole, &all->sockets.item[0]->verdict);
}
