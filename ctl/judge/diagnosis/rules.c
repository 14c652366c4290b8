// SPDX-License-Identifier: GPL-2.0
#include "judge/diagnosis/diagnosis.h"

struct thresholds th = {
#define THRESHOLD(name, value, ...) .name = value,
#include "judge/diagnosis/thresholds.h"
};

#define AT(member) offsetof(struct signs, member)
#define IS(sign) { AT(sign), true }
#define NOT(sign) { AT(sign), false }
#define RULE(limit, traffic, cost, experiment, words, ...)       \
	{ LIMIT_##limit,   OF_##traffic,     AT(cost##_percent), \
	  { __VA_ARGS__ }, TRY_##experiment, #words }

/* A limit, its traffic, cost, experiment, words and signs. Their order decides nothing. */
/* clang-format off */
struct rule rules[] = {
	RULE(LINK_CHANGED, BOTH, cut, NOTHING, link_changed),
	RULE(SENDER_CPU, BOTH, gap, NOTHING, sender_core, IS(sender_core_full)),
	RULE(RECEIVER_CPU, BOTH, gap, NOTHING, receiver_core, IS(receiver_core_full)),
	RULE(SENDER_CPU, BOTH, sender_waited, NOTHING, kept, NOT(receiving_fills_core)),
	RULE(RECEIVER_CPU, RAW, sender_waited, NOTHING, receiver_core, IS(receiving_fills_core)),
	RULE(RECEIVER_CPU, TCP, receiver_waited, NOTHING, kept),
	RULE(SENDER_APPLICATION, TCP, sender_stopped, NOTHING, stop),
	RULE(RECEIVER_APPLICATION, TCP, receiver_stopped, NOTHING, stop),
	RULE(SENDER_APPLICATION, TCP, unwritten, NOTHING, slow_writer),
	RULE(RECEIVER_APPLICATION, TCP, unread, NOTHING, slow_reader),
	RULE(RECEIVE_WINDOW, TCP, window, NOTHING, window,
	     IS(receive_window_full), IS(window_is_tight)),
	RULE(SEND_BUFFER, TCP, window, NOTHING, send_buffer,
	     IS(send_buffer_full), IS(window_is_tight)),
	RULE(LATENCY, TCP, waiting, NOTHING, latency),
	RULE(HOST_SETTINGS, TCP, gap, NOTHING, quota, IS(throttled)),
	RULE(HOST_SETTINGS, BOTH, gap, NOTHING, shaper, IS(shaped)),
	RULE(HOST_SETTINGS, BOTH, gap, NOTHING, half_duplex, IS(half_duplex)),
	RULE(OTHER_TRAFFIC, BOTH, foreign, NOTHING, foreign, IS(crowded)),
	RULE(LINK, TCP, gap, NOTHING, wire_full, IS(wire_full)),
	RULE(SLOWER_HOP, TCP, gap, NOTHING, far_queue, IS(queue_beyond)),
	RULE(SLOWER_HOP, RAW, queued, NOTHING, queued),

	RULE(HOST_SETTINGS, RAW, outrun, NOTHING, ring),
	RULE(RECEIVER_CPU, BOTH, held, NOTHING, behind, IS(receiver_full)),
	RULE(BUS, BOTH, held, SIZE, bus, NOT(receiver_full), IS(fixed_in_bytes)),
	RULE(ADAPTER, BOTH, held, SIZE, adapter, NOT(receiver_full), IS(fixed_in_frames)),
	RULE(ADAPTER, RAW, held, NOTHING, heat, IS(slowed_in_time)),
	RULE(PAUSE, BOTH, held, SIZE, pause, NOT(receiver_full), IS(paused), IS(fixed_in_time)),
	RULE(SLOWER_HOP, RAW, held, NOTHING, slower_wire, IS(slower_wire)),
	RULE(HOST_SETTINGS, RAW, held, NOTHING, slower_wire, IS(slower_wire)),

	RULE(CORRUPTION, BOTH, corrupt, NOTHING, corrupt),
	RULE(LOSS, BOTH, bad_crc, NOTHING, bad_crc),
	RULE(LOSS, RAW, outage, NOTHING, outages),
	RULE(LOSS, RAW, unsent, NOTHING, unsent),
	RULE(LOSS, RAW, misdirected, NOTHING, misdirected),
	RULE(HOST_SETTINGS, BOTH, filtered, NOTHING, filtered),
	RULE(PATH_MTU, BOTH, oversize, LONGEST, oversize, IS(size_matters)),
	RULE(LOSS, BOTH, vanished, RATE, fault,
	     NOT(drops_hidden), NOT(follows_rate), NOT(size_matters)),
	RULE(SLOWER_HOP, BOTH, excess, RATE, dropping_hop, NOT(drops_hidden), IS(follows_rate)),
	RULE(RECEIVER_CPU, BOTH, vanished, NOTHING, hidden_drops, IS(drops_hidden)),
	RULE(HOST_SETTINGS, TCP, mislaid, NOTHING, mislaid, IS(lost_in_host)),
	RULE(CORRUPTION, TCP, mislaid, NOTHING, mislaid, NOT(lost_in_host)),
	RULE(REORDERING, TCP, reordered, NOTHING, reordering, IS(reordering_costs)),
	{}
};

/* clang-format on */

static struct maybe holds(const struct rule *rule, const struct signs *signs)
{
	struct maybe all = maybe(true);

	for (const struct need *n = rule->needs; n->sign; n++) {
		struct maybe sign =
			*(const struct maybe *)((const char *)signs + n->sign);

		all = both(all, n->holds ? sign : opposite(sign));
	}
	return all;
}

/* The gap, and the costs of TCP's losses, are only the least that those causes would cost alone. */
static double at_most(const struct rule *rule, const struct signs *signs)
{
	if (rule->cost == AT(gap_percent))
		return signs->gap_most_percent;
	return rule->cost >= AT(corrupt_percent) &&
			       rule->cost <= AT(mislaid_percent) ?
		       signs->loss_most_percent :
		       0;
}

static void apply(struct account *a, const struct rule *rule,
		  const struct subject *s)
{
	double cost = FIGURE_AT(&s->signs, rule->cost);
	struct maybe sure = holds(rule, &s->signs);

	if (!(rule->traffic & (s->port ? OF_RAW : OF_TCP)) || !(cost > 0) ||
	    sure.no)
		return;
	say(account_suspect(a, rule->limit,
			    fmax(cost, at_most(rule, &s->signs))),
	    &(struct saying){ s, rule->words, rule->limit, sure.yes });
	if (sure.yes)
		account_claim(a, rule->limit, cost);
	else if (cost >= th.minor_share * a->cost)
		a->verdict->experiments |= rule->experiment;
}

void diagnose(struct verdict *v, const struct subject *s, enum asker asker)
{
	const struct verdict *raw = &s->raw->verdict;
	struct account a;

	account_open(&a, v, asker, s->ceiling_bps, s->percent);
	v->signs = s->signs;
	say(v, &(struct saying){ s, "rate" });
	if (s->full != LIMIT_NONE) {
		say(account_claim(&a, s->full, 0),
		    &(struct saying){ s, "full" });
		account_close_as(&a, s->full);
		return;
	}
	a.cost = s->cost;
	a.margin = s->margin;
	if (s->signs.meets_raw_limit.yes)
		account_adopt(&a, raw,
			      fmin(s->signs.gap_percent,
				   100 - fmin(raw->delivered_percent,
					      s->raw->arrived_percent)));
	for (const struct rule *rule = rules; rule->words; rule++)
		apply(&a, rule, s);
	say(account_doubt(&a), &(struct saying){ s, "doubt" });
	account_close(&a);
}
