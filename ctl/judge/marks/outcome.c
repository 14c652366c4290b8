// SPDX-License-Identifier: GPL-2.0
/* The one function that decides a command's outcome, from all that its result holds. */
#include "judge/marks/marks.h"

static const struct {
	const char *command;
	void (*mark)(struct grade *t, const struct marks *marks);
} markers[] = {
	{ "send", mark_frames },
	{ "recv", mark_frames },
	{ "tcp", mark_tcp },
	{ "compare", mark_comparison },
	{ "validate", mark_validation },
};

bool marks_are_set(const struct marks *m)
{
	return known(m->max_loss) || m->min_throughput.n || m->min_duplex.n ||
	       m->max_latency_ns || m->max_jitter_ns || m->ber || m->fail_on;
}

static void mark_finding(struct grade *t, const struct inspected_port *port,
			 unsigned int id)
{
	struct check *c =
		check_add(t, finding_ids[id], NULL, 0, 0, text_of(port->dev));
	const struct slot *bus = &port->bus;
	const char *message = NULL;

	for_each(finding, port->findings) {
		if (!text_is(finding->id, c->mark))
			continue;
		c->value++;
		message = finding->message;
	}
	if (c->value) {
		check_miss(t, c, false, "%s: %s; --fail-on %s forbids that",
			   c->subject, text_of(message), c->mark);
	} else if (id < BUS_FINDINGS && isnan(bus->width) &&
		   isnan(bus->width_bits) && !bus->built_in.yes) {
		c->value = NAN;
		check_miss(
			t, c, true,
			"the bus of %s cannot be read; --fail-on %s needs it",
			c->subject, c->mark);
	}
}

/* A share of a line that is slower than it could be shows nothing, unless that is meant. */
static void doubt_shares(struct grade *t, const struct link_speed *link)
{
	if (!link_is_slow(link) || known(link->stated_bps))
		return;
	for_each(c, t->result->checks)
		if (c->outcome == OUTCOME_PASS && check_is_floor(c) &&
		    text_is(c->unit, "%"))
			check_miss(
				t, c, true,
				SLOW_LINK
				", so --%s %g%% proves little; if that speed is meant, give --link %gM",
				BPS(link->bps), BPS(link->best_bps), c->mark,
				c->bound, link->bps / 1e6);
}

int judge_outcome(struct result *result, const struct marks *marks, size_t n,
		  int err)
{
	bool marked = false;
	struct grade t;

	grade_open(&t, result, err);
	mark_faults(&t);
	for (const struct marks *m = marks; m < marks + n; m++) {
		marked |= marks_are_set(m);
		for (size_t i = 0; marks_are_set(m) && i < ARRAY_SIZE(markers);
		     i++)
			if (text_is(result->command, markers[i].command))
				markers[i].mark(&t, m);
	}
	for_each(port, result_equipment(result)->ports)
		for (unsigned int id = 0; finding_ids[id]; id++)
			if (marks->fail_on >> id & 1)
				mark_finding(&t, port, id);
	for_each(port, result->run.ports)
		if (marked && has_rx(port))
			mark_the_rest(&t, port, marks, n);
	for_each(link, result->run.links)
		doubt_shares(&t, link);
	return marked || t.outcome ? grade_close(&t) : error_resume(&t.run);
}
