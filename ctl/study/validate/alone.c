// SPDX-License-Identifier: GPL-2.0
/*
 * What an adapter can send when nothing receives. A host that is too slow to
 * fill the link can still show that the adapter or its bus never would.
 */
#include "study/validate/rfc2544.h"

/* The slower port's rate by its adapter's counter, less the host's own frames. */
static double counted_pps(const struct run *trial)
{
	double pps = INFINITY;

	for_each(port, trial->ports) {
		const struct tx *tx = &port->tx;

		if (isnan(tx->nic_frames))
			return NAN;
		pps = fmin(pps, fmin(tx->nic_frames, tx->frames) / tx->seconds);
	}
	return pps;
}

static int measure_alone(struct rfc2544 *r, struct series *s)
{
	const struct endpoint *end = s->study->link.end;
	struct throughput_row *row;
	struct trial_result done;
	const struct run *trial;
	struct device device;
	int err;

	if ((s->way != WAY_REVERSE && !end[NEAR].port.adapter) ||
	    (s->way != WAY_FORWARD && !end[FAR].port.adapter))
		return 0;
	s->study->observer->note(
		"the test host limited %s at %.0f bytes; now sending with no receiver",
		way_text(s->study->log, s->way).s, s->size);
	device = series_device(s);
	err = search_flood(&device, &r->aims, &done);
	if (err)
		return err;
	trial = array_at(s->study->log->trials, done.id);
	for_each(port, trial->ports) {
		if (!has_rx(port))
			continue;
		line_add(
			&s->study->whole->warnings,
			"%s takes frames that are for other addresses, as under a bridge or tcpdump, so the sender could not be measured alone",
			text_of(port->rx.dev));
		return 0;
	}
	row = array_add(&r->result->sender_alone[s->way]);
	rfc2544_set_rate(row, s, counted_pps(trial));
	row->first_trial = done.id;
	row->trial_seconds = trial_port(s->study, done.id, 0)->tx.seconds;
	return series_experiment(s, done.id, r->aims.trial_ns);
}

int rfc2544_senders_alone(struct rfc2544 *r)
{
	const struct search_row *row;
	DEFINE_LOCAL(verdict, whole);
	int err = 0;

	judge_validate(r->result, &whole);
	for_each_search_row(row, r->result) {
		struct series s = { &r->study, way, row->size, r->mixed,
				    .alone = true };
		const struct verdict *v = &row->verdict;

		if (!err && (limit_is_cpu(v->limit) ||
			     verdict_suspects(v, LIMIT_SENDER_CPU) ||
			     verdict_suspects(v, LIMIT_RECEIVER_CPU)))
			err = measure_alone(r, &s);
	}
	return err;
}
