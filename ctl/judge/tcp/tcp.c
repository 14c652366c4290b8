// SPDX-License-Identifier: GPL-2.0
/* What limited TCP: a test of ours, or another program's connection. */
#include "base/wire.h"
#include "judge/tcp/transfer.h"

/* A shaper that counts no preamble, gap or FCS lets this much through. */
#define ABOVE_CEILING_PERCENT 103
/* TCP that gets this share of what raw frames got has met the same limit. */
#define SAME_LIMIT 0.85

struct way_text compare_command(const struct transfer *w)
{
	const struct tcp_side *side = w->tcp->side;
	struct way_text text;

	snprintf(text.s, sizeof(text.s), "wirerate compare %s --to %s%s",
		 dev_of(&side[NEAR]).s, w->tcp->same_host ? "" : "HOST:",
		 word_of(side[FAR].port.dev ?: "PORT").s);
	return text;
}

static void describe(struct verdict *v, const struct transfer *w)
{
	if (isnan(w->percent))
		verdict_evidence(v, "%s was %s", w->label, BPS(w->bps));
	else
		verdict_evidence(v,
				 "%s was %s, %s of the %s that the link allows",
				 w->label, BPS(w->bps),
				 fmt_percent(w->percent).s,
				 BPS(w->ceiling_bps));
}

static void describe_raw(struct verdict *v, const struct flood *raw)
{
	enum limit limit = raw->verdict.limit;

	if (limit == LIMIT_LINK)
		verdict_evidence(
			v,
			"raw frames fill the link, so the adapter, the bus and the path can carry it");
	else if (limit_is_cpu(limit))
		verdict_evidence(
			v,
			"raw frames ran out of CPU at %s of the line, which says nothing against the adapter",
			PERCENT(raw->arrived_percent));
	else if (raw->ports.n)
		verdict_evidence(
			v,
			"raw frames reached %s of the line; their limit is %s",
			PERCENT(raw->arrived_percent), limit_name(limit));
}

/* Whether raw frames stop at about the same rate, which puts the limit below the TCP stack. */
static bool meets_raw_limit(const struct transfer *w)
{
	const struct verdict *raw = &w->raw->verdict;
	double frames = raw->delivered_percent;

	return limit_weight(raw->limit) && !limit_is_cpu(raw->limit) &&
	       raw->limit != LIMIT_CORRUPTION &&
	       w->percent >= SAME_LIMIT * frames &&
	       SAME_LIMIT * w->percent <= frames &&
	       100 - frames > (100 - w->percent) / 2;
}

static void advise_doubt(struct transfer *w)
{
	struct account *a = &w->account;
	struct verdict *v = account_doubt(a);

	if (isnan(w->out->rwnd_limited_percent)) {
		verdict_evidence(
			v, "only the receiver's socket can be seen from here");
		verdict_advice(v, FOR_ANY,
			       "run wirerate sockets at the sender");
	} else if (!known(a->verdict->delivered_percent)) {
		account_suspect(a, LIMIT_LINK, account_left(a));
		verdict_advice(v, FOR_ANY,
			       "give the path's true speed as --link");
	} else {
		verdict_advice(
			v, FOR_TCP | FOR_SOCKETS,
			"a test with raw frames can tell which it is: %s",
			compare_command(w).s);
		verdict_advice(v, FOR_COMPARE,
			       "give TCP longer to settle with --time");
	}
}

static bool moved_nothing(const struct transfer *w)
{
	return !(w->bps > 0) && !(w->out->busy_ns > 0) &&
	       !(w->in->unread_bytes > 0);
}

static void judge_way(struct verdict *v, struct transfer *w, enum asker asker)
{
	struct account *a = &w->account;

	account_open(a, v, asker, w->ceiling_bps,
		     w->percent <= ABOVE_CEILING_PERCENT ? w->percent : NAN);
	if (moved_nothing(w)) {
		verdict_evidence(v, "no data moved");
		account_close(a);
		return;
	}
	describe(v, w);
	if (v->delivered_percent >= AT_CEILING_PERCENT &&
	    !is_half_duplex(w->tcp)) {
		account_close_as(a, LIMIT_LINK);
		describe_raw(v, w->raw);
		return;
	}
	claim_hosts(w);
	if (meets_raw_limit(w) && account_left(a) > a->cost / 2) {
		verdict_evidence(
			v,
			"raw frames stop at the same point, so the stack is not the limit");
		account_adopt(a, &w->raw->verdict,
			      fmin(account_left(a),
				   100 - w->raw->verdict.delivered_percent));
		account_close(a);
		return;
	}
	claim_path(w);
	advise_doubt(w);
	account_close(a);
	describe_raw(v, w->raw);
}

/* Chooses the direction to judge: the slower for duplex, and otherwise the busier. */
static bool judged_in_reverse(const struct tcp_result *tcp)
{
	if (tcp->pattern == PATTERN_DUPLEX)
		return tcp->reverse_goodput_bps < tcp->goodput_bps;
	return tcp->reverse_goodput_bps > tcp->goodput_bps;
}

static void judge_test(struct verdict *verdict, const struct tcp_result *tcp,
		       const struct flood *raw, enum asker asker)
{
	bool back = judged_in_reverse(tcp);
	enum side from = back || tcp->pattern == PATTERN_REVERSE ? FAR : NEAR;
	struct transfer w = {
		.raw = raw,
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
	};

	if (isnan(w.percent))
		w.percent = 100 * ratio(w.bps, w.ceiling_bps);
	if (record_known(&tcp->in_turn)) {
		w.label = "goodput of the two ways in turn";
		w.bps = tcp->in_turn.goodput_bps;
		w.ceiling_bps = tcp->in_turn.ceiling_bps;
	}
	/* The two directions share a bus unevenly, so compare their mean with raw frames. */
	if (test_is_duplex(tcp) && raw->ports.n) {
		w.label = "the mean goodput of the two ways";
		w.bps = (tcp->goodput_bps + tcp->reverse_goodput_bps) / 2;
		w.percent =
			(tcp->ceiling_percent + tcp->reverse_ceiling_percent) /
			2;
		w.ceiling_bps =
			(tcp->ceiling_bps + tcp->reverse_ceiling_bps) / 2;
	}
	judge_way(verdict, &w, asker);
	verdict->direction = record_known(&tcp->in_turn) ? WAY_BOTH :
							   way_from(from);
	if (test_is_duplex(tcp))
		verdict->direction = WAY_BOTH;
}

void judge_tcp_beside(struct run *run, const struct flood *raw)
{
	judge_test(&run->verdict, &run->tcp, raw, FOR_COMPARE);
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
	struct transfer w = {
		.raw = BLANK(flood),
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
