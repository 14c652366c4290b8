// SPDX-License-Identifier: GPL-2.0
#include "base/wire.h"
#include "judge/judge.h"
#include "study/trial.h"

static int measure_job(struct study *s, struct run *run)
{
	int err = raw_check(&s->job);

	if (!err)
		err = measure(raw_measurement(&s->job, run), s->observer);
	return outcome_of_ends(run, err);
}

int study_raw(struct raw_job *job, const struct observer *observer,
	      struct run *run)
{
	int err = raw_check(job);

	for (unsigned int i = 0; !err && i < job->n; i++)
		if (job->direction[i].from == NEAR)
			err = link_open(job->direction[i].link, CLAIM_SHARED);
	job->reports = true;
	if (!err)
		err = measure(raw_measurement(job, run), observer);
	for (unsigned int i = 0; i < job->n; i++)
		link_free(job->direction[i].link);
	judge_raw(run, FOR_SEND);
	err = outcome_of_ends(run, err);
	return err ? err : outcome_of_run(run);
}

int study_open(struct study *s, const struct link_options *options)
{
	int err = link_init(&s->link, options);

	if (!options->to)
		return refuse(
			"give --to, the port at the other end of the cable");
	if (!err)
		err = link_open(&s->link, CLAIM_STUDY);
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
	return 0;
}

double study_mtu(const struct study *s)
{
	return fmin(s->link.end[NEAR].port.mtu, s->link.end[FAR].port.mtu);
}

u32 study_longest(const struct study *s)
{
	return (u32)fmin(study_mtu(s) + HEADER_AND_FCS, FRAME_MAX);
}

int study_begin(struct study *s)
{
	int err;

	for (enum side side = NEAR; side <= FAR; side++) {
		struct inspected_port *port =
			array_add(&s->log->inspection.ports);

		err = link_inspect(&s->link, side, port);
		if (err)
			return err;
		judge_port(port);
	}
	/* The far end goes first: release 1.0 needs a link. */
	err = raw_listen(&s->link, FAR, s->job.xdp_recv);
	if (err)
		return err;
	err = raw_listen(&s->link, NEAR, s->job.xdp_recv && !s->one_way);
	if (err)
		return err;
	set_text(&s->log->dev, s->link.options.dev);
	set_text(&s->log->to, s->link.options.to);
	s->log->link_bps = s->link.bps;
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
	raw_release(&s->link);
	return error_resume(&outcome);
}
