// SPDX-License-Identifier: GPL-2.0
/* Opens the link of a study, prepares its ports, and puts them back. */
#include "base/wire.h"
#include "judge/judge.h"
#include "study/trial.h"

static int measure_job(struct study *s, struct run *run)
{
	int err = raw_check(&s->job);

	if (!err)
		err = raw_measure(&s->job, run, s->observer);
	return outcome_of_ends(run, err);
}

/* A port that cannot be described is no reason to stop. */
void study_describe(const struct link *link, const struct observer *observer)
{
	for (enum side side = NEAR; observer->equipment && side <= FAR;
	     side++) {
		DEFINE_LOCAL(inspected_port, port);
		bool is_new = link->end[side].host &&
			      !link_inspect(link, side, &port);

		for_each(had, observer->equipment->ports)
			is_new &= !(text_is(had->dev, port.dev) &&
				    !strcmp(had->mac ?: "", port.mac ?: ""));
		if (!is_new)
			continue;
		judge_port(&port);
		record_move(array_add(&observer->equipment->ports), &port);
	}
}

/* Plans queues for the most that any trial will need, since ports are reset only once. */
static int plan_queues(struct study *s)
{
	struct raw_job job = { .xdp_recv = s->job.xdp_recv };
	static struct traffic traffic[2];

	for (enum side from = NEAR; from <= (s->one_way ? NEAR : FAR); from++) {
		traffic[from].engine = s->engine;
		traffic[from].cpus = s->cpus[from];
		job.direction[job.n++] =
			(struct raw_direction){ &s->link, from, 1,
						&traffic[from] };
	}
	return raw_plan_queues(&job);
}

int study_open(struct study *s, const struct link_options *options)
{
	int err = link_init(&s->link, options);

	if (!options->to)
		return refuse(
			"give --to, the port at the other end of the cable");
	if (!err)
		err = contents_check(s);
	if (!err)
		err = contents_sizes(s);
	if (!err)
		err = link_open(&s->link, LOCK_STUDY, s->observer);
	if (err)
		return err;
	s->run = measure_job;
	s->job.smooth = true;
	/* A port that is looped back to itself has only the one way. */
	s->one_way = options->one_way ||
		     same_port(&s->link.end[NEAR], &s->link.end[FAR]);
	if (isnan(s->link.bps))
		return refuse("%s does not know its speed; give it with --link",
			      options->dev);
	return contents_sizes(s);
}

int study_begin(struct study *s)
{
	struct link_load load = study_load(s);
	int err = plan_queues(s);

	if (err)
		return err;
	for (enum side side = NEAR; side <= FAR; side++) {
		struct inspected_port *port =
			array_add(&s->log->inspection.ports);

		err = link_inspect(&s->link, side, port);
		if (err)
			return err;
		judge_port(port);
	}
	/* Joins before any reset, after which spanning tree may block the port again. */
	err = routed_join(&s->link, &load);
	if (err)
		return err;
	if (s->job.xdp_recv == XDP_RECV_TRY && s->link.end[FAR].xdp)
		s->observer->note(
			"counting in XDP where the driver has it, which resets the receiving ports; --no-xdp-recv avoids that");
	err = raw_listen(&s->link, FAR);
	if (!err)
		err = raw_listen(&s->link, NEAR);
	if (err)
		return err;
	set_text(&s->log->dev, s->link.options.dev);
	set_text(&s->log->to, s->link.options.to);
	s->log->link_bps = s->link.bps;
	contents_describe(s, s->log);
	return study_settle(s);
}

int study_end(struct study *s, int err)
{
	struct inspected_port_array *ports = &s->log->inspection.ports;
	DEFINE_LOCAL(inspected_port, after);
	struct error outcome = {};

	error_keep(&outcome, err);
	for_each(port, *ports) {
		link_inspect(&s->link, index_of(port, *ports), &after);
		judge_new_errors(port, &after);
	}
	link_leave(&s->link, &s->whole->gateways);
	raw_release(&s->link);
	return error_resume(&outcome);
}
