// SPDX-License-Identifier: GPL-2.0
/* What send and recv measure: one run of raw frames. */
#include "study/trial.h"

/* What will cross the link of @d. Its reverse direction, if any, is next in the job. */
static struct link_load load_of(const struct raw_job *job,
				const struct raw_direction *d)
{
	struct link_load load = { d->stream, d->nr_streams,
				  d + 1 < job->direction + job->n &&
					  d[1].link == d->link };

	for (const struct raw_direction *way = d; way <= d + load.both_ways;
	     way++)
		for (unsigned int i = 0; i < way->nr_streams; i++)
			load.spread |= !job->direct_recv &&
				       raw_needs_sources(way, way->stream[i]);
	return load;
}

static void set_addresses(const struct raw_job *job,
			  const struct raw_direction *d)
{
	for (struct traffic *t = d->stream; t < d->stream + d->nr_streams;
	     t++) {
		bool spread = link_has(d->link, d->from) && !job->direct_recv &&
			      raw_needs_sources(d, *t);

		routed_aim(t, d->link, d->from, spread);
		if (spread)
			contents_spread(t, d->from);
		if (d->repeats)
			*t = *d[-1].stream;
	}
}

/* Each port is found and inspected once, however many links it is in. */
static void find_like(const struct raw_job *job, const struct raw_direction *d,
		      struct endpoint *end)
{
	for (const struct raw_direction *o = job->direction; o < d; o++)
		for (struct endpoint *e = o->link->end; e <= o->link->end + FAR;
		     e++)
			if (!end->like && e->host && same_name(end, e))
				end->like = e;
}

/* Every link is checked, and then opened, before any joins a subnet. */
static int open_links(const struct raw_job *job,
		      const struct observer *observer, struct run *run)
{
	int err = 0;

	for_each_raw_direction(d, job)
		if (!err && d->from == NEAR)
			err = routed_check(d->link,
					   &(struct link_load){
						   d->stream, d->nr_streams });
	for_each_raw_direction(d, job) {
		if (err || d->from == FAR)
			continue;
		find_like(job, d, &d->link->end[NEAR]);
		find_like(job, d, &d->link->end[FAR]);
		err = link_open(d->link, LOCK_SHARED, observer) ?:
			      link_note_speed(d->link, run);
	}
	if (!err)
		err = raw_plan_queues(job);
	for_each_raw_direction(d, job) {
		struct link_load load = load_of(job, d);

		if (!err && d->from == NEAR)
			err = routed_join(d->link, &load);
		if (!err)
			set_addresses(job, d);
	}
	return err;
}

int study_raw(struct raw_job *job, const struct observer *observer,
	      struct run *run)
{
	int err = raw_check(job);

	if (!err)
		err = open_links(job, observer, run);
	for (unsigned int i = 0; !err && i < job->n; i++)
		if (job->direction[i].from == NEAR)
			study_describe(job->direction[i].link, observer);
	job->reports = true;
	if (!err)
		err = raw_measure(job, run, observer);
	judge_raw(run, FOR_SEND);
	err = outcome_of_ends(run, err);
	run->measured = !err;
	for (unsigned int i = 0; !err && i < job->n; i++)
		err = routed_arrivals(job->direction[i].link, run, i);
	for (unsigned int i = 0; i < job->n; i++) {
		if (job->direction[i].from == NEAR && run->ports.n)
			study_look_again(job->direction[i].link,
					 observer->equipment);
		link_leave(job->direction[i].link, &run->gateways);
		link_free(job->direction[i].link);
	}
	return err ? err : outcome_of_run(run);
}
