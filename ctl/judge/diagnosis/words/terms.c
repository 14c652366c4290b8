// SPDX-License-Identifier: GPL-2.0
/* The figures, names and conditions of sentences. Only the one asked for is worked out. */
#include "judge/diagnosis/diagnosis.h"

struct lookup {
	const char *name, *text;
	char *room;
};

#define TERM(key, holds, words)                                           \
	((void)(*l->name == *(key) && !strcmp(l->name, key) && (holds) && \
		(l->text = format_into(l->room, "%s", words))))
#define HOLDS(key, holds) TERM(key, holds, "")
#define FIGURE_IF(key, holds, as, value) \
	TERM(key, (holds) && known(value), as(value))
#define FIGURE(key, as, value) FIGURE_IF(key, true, as, value)
#define PLAIN(value) TEXTF("%.0f", floor(value))
/* Its name, its name for a command to paste, and its host. A public server names no port. */
#define PLACE(key, place)                                         \
	(TERM(key, true, (place).dev ?: "the receiver"),          \
	 TERM(key ".dev", true, word_of((place).dev ?: "DEV").s), \
	 TERM(key ".on", true, ON((place).host)))

/* As --to takes it, with an IPv6 address in brackets. */
static struct fmt host_word(const char *host)
{
	const char *name = strchr(host, '@') ? strchr(host, '@') + 1 : host;

	if (!strchr(name, ':') || *name == '[')
		return word_of(host);
	return word_of(TEXTF("%.*s[%s]", (int)(name - host), host, name));
}

/* clang-format off */
static void find_places(struct lookup *l, const struct subject *s, const struct raw_port *port)
{
	bool back = port->direction == WAY_REVERSE || s->sender == &s->tcp->side[FAR];
	double sent = s->port ? other_percent(port) : foreign_percent(s, s->sender);
	double got = s->port ? sent + converging_percent(port) : foreign_percent(s, s->receiver);
	bool converges = sent < th.most_share * got, rx = rx_ring_is_outrun(s);
	struct place near = back ? s->to : s->from, far = back ? s->from : s->to;
	struct place paused = s->acks_wait ? s->to : s->from;
	const struct nic *nic = rx ? &port->rx.nic : &port->tx.nic;
	double ring = rx ? nic->rx_ring : nic->ring;

	PLACE("from", s->from);
	PLACE("to", s->to);
	PLACE("paused", paused);
	PLACE("holder", s->signs.receiver_behind.yes ? s->to : paused);
	PLACE("half", s->port || s->sender->port.half_duplex.yes ? s->from : s->to);
	PLACE("cut", (s->port ? port->rx.end != WIRERATE_END_CARRIER_LOST :
				s->sender->port.link_changed) ? s->from : s->to);
	PLACE("crowded", converges ? s->to : s->from);
	PLACE("ringed", rx ? s->to : s->from);
	TERM("ports", true, TEXTF("%s --to %s%s%s", word_of(near.dev ?: "DEV").s,
				  far.host ? host_word(far.host).s : "", far.host ? ":" : "",
				  word_of(far.dev ?: "PORT").s));
	TERM("pause_off", true, TEXTF(PAUSE_OFF, word_of(paused.dev ?: "DEV").s));
	FIGURE("pauses", COUNT, paused.counters->rx_pause);
	HOLDS("converges", converges);
	FIGURE("foreign", PERCENT, converges ? got : sent);
	HOLDS("rx_ring", rx);
	FIGURE("ring", COUNT, ring);
	FIGURE("each", PLAIN, round((rx ? port->rx.frames : port->tx.frames) / nic->interrupts));
	FIGURE_IF("ring_max", ring < nic->ring_max, PLAIN, nic->ring_max);
}

static void find_signs(struct lookup *l, const struct saying *y, const struct raw_port *port)
{
	const struct subject *s = y->subject;
	const struct counters *far = s->to.counters;
	const struct signs *g = &s->signs;
	double hop = s->port ? fmin(port->rx.wire_bps, g->hop_percent / 100 * port->link_bps) :
			       s->percent / 100 * s->tcp->link_bps;

	HOLDS("sure", y->sure);
	HOLDS("tcp", !s->port);
	HOLDS("requested", s->full == LIMIT_REQUESTED_RATE);
	HOLDS("paced", s->ceiling_bps == (double)s->tcp->settings.rate_bps);
	HOLDS("no_speed", isnan(s->percent) && !is_exchange(s));
	HOLDS("uncounted", isnan(s->cost));
	HOLDS("too_short", g->too_short.yes);
	HOLDS("rising", g->rising.yes);
	HOLDS("meets_raw", g->meets_raw_limit.yes);
	HOLDS("behind", g->receiver_behind.yes);
	HOLDS("acks", s->acks_wait);
	HOLDS("follows_rate", g->follows_rate.yes);
	HOLDS("follows_flow", g->follows_flow.yes);
	HOLDS("alike", g->vanished_percent > 0 && !g->follows_rate.yes && !g->follows_rate.no);
	HOLDS("converged", g->oversubscribed.yes);
	HOLDS("mtu_room", !(port->tx.size_bytes < port->mtu) && s->from.mtu_room > 0 &&
			  s->to.mtu_room > 0);
	FIGURE_IF("offered", g->oversubscribed.yes, BPS, s->offered_bps);
	FIGURE("unwritten", PERCENT, g->unwritten_percent);
	FIGURE("other_size", PLAIN, g->other_size);
	FIGURE("other_pps", PPS, g->other_pps);
	FIGURE("other_share", PERCENT,
		100 * g->other_pps / wire_pps(port->link_bps, g->other_size));
	FIGURE("alone", PERCENT, g->alone_percent);
	FIGURE("joined", PERCENT, g->joined_percent);
	FIGURE("together", PERCENT, g->together_percent);
	FIGURE("earlier", PPS, g->earlier_pps);
	FIGURE("slow_rate", PERCENT, g->slow_percent);
	FIGURE("slow_lost", COUNT, g->slow_lost);
	FIGURE("slow_frames", COUNT, g->slow_frames);
	FIGURE("slow_share", PERCENT, 100 * g->slow_lost / g->slow_frames);
	TERM("hop_mbps", known(hop), TEXTF("%.*f", hop < 1e7 ? 2 : 0, hop / 1e6));
	FIGURE("errors", COUNT, far->rx_errors);
	FIGURE("crc_errors", COUNT, far->rx_crc_errors);
	TERM("hiding", true, isnan(far->rx_overruns) ?
		"does not count all the frames that it drops" :
			     isnan(far->tx_pause) ?
		"does not count the pause frames that it sends" :
						    "asked the path to pause");
}

static void find_frames(struct lookup *l, const struct saying *y, const struct raw_port *port)
{
	const struct subject *s = y->subject;
	const struct raw_worker w = busiest_worker(port);
	const struct tx *tx = &port->tx;
	const struct rx *rx = &port->rx;
	bool here = w.receiving_percent != 0 && has_rx(port) && !s->to.host == !s->from.host;
	double cpus = lower(tx->nic.host_cpus, port->tx_queues);
	double outages = (double)port->outages.n + or_zero(port->outages_omitted);

	FIGURE("pps", PPS, tx->pps);
	FIGURE("line", BPS, port->link_bps);
	FIGURE("line_share", PERCENT, tx->line_percent);
	FIGURE("sent_mbps", PLAIN, ceil(tx->wire_bps / 1e6));
	FIGURE("size", PLAIN, tx->size_bytes);
	FIGURE_IF("larger", tx->size_bytes < port->mtu, PLAIN, port->mtu + HEADER_AND_FCS);
	HOLDS("unsent", tx->unsent > 0);
	FIGURE("nic_frames", COUNT, tx->nic_frames);
	FIGURE("host_dropped", FRAMES, tx->host_dropped);
	FIGURE("speed", BPS, port->port_bps);
	FIGURE_IF("new_speed", tx->nic.link_bps < port->port_bps, BPS, tx->nic.link_bps);

	FIGURE("cpu", COUNT, w.cpu);
	FIGURE("idle", PERCENT, w.idle_percent);
	FIGURE("blocked", PERCENT, w.blocked_percent);
	HOLDS("away", w.absent_percent >= th.trace_percent);
	FIGURE_IF("absent", w.absent_percent >= th.trace_percent, PERCENT, w.absent_percent);
	HOLDS("irq_full", w.irq_percent >= th.irq_full_percent);
	FIGURE("irq", PERCENT, w.irq_percent);
	FIGURE("irq_cpu", COUNT, w.irq_cpu);
	FIGURE("receiving", PERCENT, w.receiving_percent);
	HOLDS("receives_here", here);
	HOLDS("receiver_counts", here || y->limit == LIMIT_RECEIVER_CPU);
	HOLDS("unloaded", here && tx->seconds <= th.load_seconds);
	HOLDS("more_cpus", tx->nic.host_cpus > 1);
	FIGURE("queues", PLAIN, port->tx_queues);
	/* compare's --cpus are this host's. */
	FIGURE_IF("last_cpu", cpus > (double)port->workers.n && !port->host, PLAIN, cpus - 1);
	HOLDS("has_direct", tx->direct_possible);
	HOLDS("by_xdp", port->engine == WIRERATE_ENGINE_XDP);
	HOLDS("has_engines", text_is(port->driver, "ixgbe") &&
		port->engine != WIRERATE_ENGINE_DIRECT &&
			     port->engine != WIRERATE_ENGINE_OFFLOAD);
	HOLDS("has_xdp", text_is(rx->driver, "ixgbe") && rx->hook != HOOK_XDP &&
			 rx->hook != HOOK_DIRECT);
	HOLDS("in_xdp", rx->hook == HOOK_XDP);
	HOLDS("can_steer", rx->direct_possible);
	HOLDS("one_queue", rx->queues == 1 && rx->hook != HOOK_DIRECT && rx->nic.host_cpus > 1);

	HOLDS("all_arrived", rx->lost == 0);
	FIGURE("arrived", BPS, rx->wire_bps);
	FIGURE("intact", COUNT, rx->frames);
	FIGURE("corrupt", FRAMES, rx->corrupt);
	FIGURE("lost", FRAMES, rx->lost);
	FIGURE("lost_share", PERCENT, rx->lost_percent);
	FIGURE_IF("dropped", rx->lost > 0 && host_drops(rx) > 0 && !s->signs.receiver_behind.no,
		  COUNT, fmin(host_drops(rx), rx->lost));
	FIGURE_IF("far_pauses", rx->nic.tx_pause > 0, COUNT, rx->nic.tx_pause);
	FIGURE_IF("silent", s->port, FRAMES, silent_losses(rx));
	FIGURE("silent_share", PERCENT, 100 * silent_losses(rx) / tx->frames);
	FIGURE("strays", FRAMES, misdirected(rx)->frames);
	TERM("wrong_port", misdirected(rx)->dev, misdirected(rx)->dev);
	FIGURE("filtered", FRAMES, sort_losses(rx, 0).filtered);
	FIGURE_IF("burst", s->signs.in_bursts.yes, COUNT, rx->longest_gap);
	HOLDS("delay_grew", delay_grew(port));
	FIGURE("drain", SECONDS, rx->seconds - tx->seconds);
	TERM("outages", true, COUNTED(outages, "outage"));
	FIGURE("in_outages", FRAMES, fmax(rx->lost_in_outages, tx->unsent));
	FIGURE("too_long", PLAIN, tx->mixed ? path_sizes(s->log, port->direction).vanishes :
		tx->size_bytes);
	FIGURE("fits", PLAIN, path_sizes(s->log, port->direction).fits);
	FIGURE("fitting_mtu", PLAIN, path_sizes(s->log, port->direction).fits - HEADER_AND_FCS);
}

/* Those of the end that the limit is about. */
static void find_end(struct lookup *l, const struct saying *y)
{
	const struct subject *s = y->subject;
	bool sends = y->limit == LIMIT_HOST_SETTINGS ?
		!(s->receiver->throttled_seconds > or_zero(s->sender->throttled_seconds)) :
		!strncmp(limit_name(y->limit), "send", strlen("send"));
	const struct tcp_side *end = sends ? s->sender : s->receiver;
	const struct tcp_thread *most = most_waiting(end);
	bool kept = !s->core &&
		(text_is(y->topic, "kept") || most->waiting_percent >= th.often_percent);
	const struct core_load *core = s->core ?: BLANK(core_load);
	const struct tcp_test *test = &s->tcp->settings;
	/* A message that fits one segment gains nothing by a larger one. */
	bool tiny = has_transactions(s->tcp->pattern) &&
		    (double)MAX(test->size[NEAR], test->size[FAR]) <= s->out->mss_bytes;
	bool shared;

	for_each(one, end->load.cores)
		core = kept && one->cpu == most->cpu ? one : core;
	shared = runs_on(end, core) && interrupt_percent(core) >= th.often_percent;
	PLACE("end", sends ? s->from : s->to);
	HOLDS("sends", sends);
	TERM("role", true, sends ? "sender" : "receiver");
	HOLDS("far", end == &s->tcp->side[FAR]);
	FIGURE_IF("core", s->core, COUNT, core->cpu);
	FIGURE("core_busy", PERCENT, core->busy_percent);
	FIGURE("mean_busy", PERCENT, end->load.mean_percent);
	FIGURE_IF("shared", shared, PERCENT, interrupt_percent(core));
	HOLDS("spare_core", shared && end->load.cores.n > 1);
	FIGURE_IF("cores", s->core && s->flows < (double)end->load.cores.n, PLAIN,
		(double)end->load.cores.n);
	HOLDS("mtu_would_help", s->core && !tiny && s->out->path_mtu_bytes < 9000 &&
				s->from.mtu_room > 0 && s->to.mtu_room > 0);
	HOLDS("rings_may_tell", text_is(y->topic, "behind") || (!s->port && !s->core && !kept));
	HOLDS("kept", kept && !s->port);
	FIGURE("kept_cpu", COUNT, most->cpu);
	FIGURE("kept_share", PERCENT, most->waiting_percent);
	FIGURE("seconds", SECONDS, end->seconds);
	FIGURE("held_up", SECONDS, end->held_up_seconds);
	FIGURE("throttled", SECONDS, fmin(end->throttled_seconds, end->seconds));
	HOLDS("buffer_set", record_known(sends ? &end->sndbuf : &end->rcvbuf));
}

static void find_segments(struct lookup *l, const struct saying *y)
{
	const struct subject *s = y->subject;
	const struct socket_stats *out = s->out;
	const struct qdiscs *qdiscs = &s->sender->port.qdiscs;
	double bytes = s->ceiling_bps / 8 * out->rtt_min_ns / NSEC_PER_SEC / s->flows;

	TERM("label", s->label, s->label);
	FIGURE("goodput", BPS, s->bps);
	FIGURE("share", PERCENT, s->percent);
	FIGURE("ceiling", BPS, s->ceiling_bps);
	HOLDS("exchange", is_exchange(s));
	HOLDS("rr", s->tcp->pattern == PATTERN_RR);
	FIGURE("transactions", COUNT, s->tcp->transactions_per_second);
	FIGURE("median", NS, s->tcp->latency_ns.p50);
	FIGURE("more_flows", PLAIN, 8 * s->flows);
	FIGURE("longer", PLAIN, ceil(3 * s->tcp->seconds));
	HOLDS("unseen", !s->port && !s->signs.rising.yes && isnan(out->rwnd_limited_percent));
	HOLDS("raw_full", s->raw->verdict.limit == LIMIT_LINK);
	HOLDS("raw_cpu", limit_is_cpu(s->raw->verdict.limit));
	FIGURE("raw_share", PERCENT, s->raw->arrived_percent);

	HOLDS("resends", !s->port && !(s->signs.held_percent > 0 && !s->signs.receiver_behind.yes &&
				       y->limit != LIMIT_LOSS && y->limit != LIMIT_SLOWER_HOP));
	FIGURE("resent", COUNT, out->retransmits);
	FIGURE("segments", COUNT, out->data_segments_out);
	FIGURE("resent_share", PERCENT, 100 * ratio(out->retransmits, out->data_segments_out));
	FIGURE("needless", COUNT, fmin(out->needless_retransmits, out->retransmits));
	FIGURE("reorderings", COUNT, out->reorderings);
	FIGURE("cwnd", COUNT, out->cwnd_segments);
	FIGURE("stalled", PERCENT, out->stalled_percent);
	FIGURE("mss", COUNT, out->mss_bytes);
	FIGURE("path_mtu", COUNT, out->path_mtu_bytes);
	FIGURE("least_rtt", NS, out->rtt_min_ns);
	FIGURE_IF("rtt", out->rtt_ns > th.some_stretch * out->rtt_min_ns, NS, out->rtt_ns);
	FIGURE_IF("in_flight", bytes > 0, BYTES, bytes);
	/* A buffer needs twice that, since about half is overhead. */
	TERM("to_size", true, bytes > 0 ? TEXTF(" to %.0f", 2 * ceil(bytes)) : "");
	FIGURE("window", BYTES, out->peer_window_bytes);
	FIGURE("window_wait", PERCENT, out->rwnd_limited_percent);
	FIGURE("sndbuf", BYTES, out->sndbuf_bytes);
	FIGURE("buffer_full", PERCENT, out->sndbuf_full_percent);
	FIGURE("dry", PERCENT, out->app_limited_percent);
	HOLDS("backlog", has_backlog(s));
	FIGURE("unread", BYTES, s->in->unread_bytes);
	FIGURE("rcvbuf", BYTES, s->in->rcvbuf_bytes);
	FIGURE_IF("full_cpu", s->load && s->load->busiest.busy_percent >= th.full_core_percent,
		  COUNT, s->load->busiest.cpu);
	TERM("shaper", !s->port, text_of(qdiscs->shaper));
	TERM("shaper_rate", true, y->sure ? TEXTF("; its rate is %s", BPS(qdiscs->shaper_bps)) :
		"");
	FIGURE("delays", COUNT, qdiscs->throttled);
	HOLDS("own_drops", qdiscs->drops > 0);
	FIGURE("tc_drops", COUNT, s->receiver->port.qdiscs.filtered);
	FIGURE("bad_sums", COUNT, s->receiver->stack.checksum_errors);
}

/* clang-format on */

const char *term_text(const struct saying *y, const char *name,
		      char room[TEXTF_MAX])
{
	const struct raw_port *port = y->subject->port ?: BLANK(raw_port);
	struct lookup l = { name, NULL, room };

	find_signs(&l, y, port);
	if (!l.text)
		find_places(&l, y->subject, port);
	if (!l.text)
		find_frames(&l, y, port);
	if (!l.text)
		find_end(&l, y);
	if (!l.text)
		find_segments(&l, y);
	return l.text;
}
