// SPDX-License-Identifier: GPL-2.0
/* The verdict on TCP: a test of ours, or another program's connection. */
#include "judge/diagnosis/diagnosis.h"

static struct place place_of(const struct subject *w,
			     const struct tcp_side *end)
{
	const struct tcp_port *port = &end->port;

	return (struct place){ port->dev, port->host, &port->counters,
			       port->max_mtu - w->out->path_mtu_bytes };
}

static void judge_way(struct verdict *v, struct subject *w, enum asker asker)
{
	double asked = (double)w->tcp->settings.rate_bps;
	bool paced = asked && !(asked >= w->ceiling_bps);

	if (paced) {
		w->ceiling_bps = asked;
		w->percent = fmin(100 * w->bps / asked, 100);
	}
	w->signs = UNKNOWN(signs);
	w->log = BLANK(study_log);
	w->from = place_of(w, w->sender);
	w->to = place_of(w, w->receiver);
	if (w->percent > th.above_ceiling_percent || is_exchange(w))
		w->percent = NAN;
	w->cost = known(w->percent) ? 100 - fmin(w->percent, 100) : 100;
	w->full = LIMIT_NONE;
	if (paced && tcp_kept_rate(w->tcp, w->bps))
		w->full = LIMIT_REQUESTED_RATE;
	else if (!paced && w->percent >= th.at_ceiling_percent &&
		 !is_half_duplex(w->tcp))
		w->full = LIMIT_LINK;
	else
		find_flow_signs(w);
	if (!(w->bps > 0 || w->out->busy_ns > 0 || w->in->unread_bytes > 0 ||
	      w->signs.cut_percent > 0))
		verdict_evidence(verdict_set(v, LIMIT_UNDETERMINED),
				 "no data moved");
	else
		diagnose(v, w, asker);
}

/* Chooses the direction to judge: the slower for duplex, and otherwise the busier. */
static bool judged_in_reverse(const struct tcp_result *tcp)
{
	if (tcp->pattern == PATTERN_DUPLEX)
		return tcp->reverse_goodput_bps < tcp->goodput_bps;
	return th.clearly_lower_share * tcp->reverse_goodput_bps >
	       tcp->goodput_bps;
}

void judge_test(struct verdict *v, const struct tcp_result *tcp,
		const struct flood *raw, enum asker asker)
{
	bool back = judged_in_reverse(tcp);
	enum side from = back || tcp->pattern == PATTERN_REVERSE ? FAR : NEAR;
	struct subject w = {
		.raw = raw,
		.tcp = tcp,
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
	};

	if (isnan(w.percent))
		w.percent = 100 * ratio(w.bps, w.ceiling_bps);
	if (record_known(&tcp->in_turn)) {
		w.label = "goodput of the two ways in turn";
		w.bps = tcp->in_turn.goodput_bps;
		w.ceiling_bps = tcp->in_turn.ceiling_bps;
	}
	/* The two directions share a bus unevenly, so compare their mean with raw frames. */
	if (tcp->pattern == PATTERN_DUPLEX && raw->ports.n) {
		w.label = "the mean goodput of the two ways";
		w.bps = (tcp->goodput_bps + tcp->reverse_goodput_bps) / 2;
		w.percent =
			(tcp->ceiling_percent + tcp->reverse_ceiling_percent) /
			2;
		w.ceiling_bps =
			(tcp->ceiling_bps + tcp->reverse_ceiling_bps) / 2;
	}
	judge_way(v, &w, asker);
	v->direction = way_from(from);
	if (record_known(&tcp->in_turn) || tcp->pattern == PATTERN_DUPLEX)
		v->direction = WAY_BOTH;
}

void judge_tcp(struct run *run)
{
	for_each(point, run->sweep.points)
		judge_test(&point->verdict, &point->tcp, BLANK(flood), FOR_TCP);
	if (record_known(&run->tcp))
		judge_test(&run->verdict, &run->tcp, BLANK(flood), FOR_TCP);
}

/* The other end of @s if that is on this host too, or else a blank. */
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
	struct subject w = {
		.raw = BLANK(flood),
		.tcp = BLANK(tcp_result),
		.load = &all->load,
		.sender = &BLANK(tcp_result)->side[NEAR],
		.receiver = &BLANK(tcp_result)->side[FAR],
		.out = sends ? &s->socket : other,
		.in = sends ? other : &s->socket,
		.bps = s->goodput_bps,
		.ceiling_bps = wire_tcp_goodput_bps(&wire),
		.flows = 1,
		.label = "goodput",
	};

	w.percent = 100 * ratio(w.bps, w.ceiling_bps);
	judge_way(&s->verdict, &w, FOR_SOCKETS);
	s->verdict.direction = sends ? WAY_FORWARD : WAY_REVERSE;
}

void judge_sockets(struct connections *all, struct verdict *whole)
{
	for_each(s, all->sockets)
		judge_connection(s, all);
	if (all->sockets.n)
		verdict_copy(whole, &all->sockets.item[0]->verdict);
}
