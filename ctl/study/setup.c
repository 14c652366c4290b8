// SPDX-License-Identifier: GPL-2.0
/* Opens the link of a study, prepares its ports, and puts them back. */
#include "base/wire.h"
#include "study/trial.h"

static void ignore(const void *record, double done)
{
}

/* A study tells of its own progress, and looks at a long run once a second. */
static int measure_job(struct study *s, struct run *run)
{
	const struct observer observer = { s->observer->start_at_ns,
					   NSEC_PER_SEC, .progress = ignore,
					   .note = s->observer->note };
	int err = raw_check(&s->job);

	if (!err)
		err = raw_measure(&s->job, run, &observer);
	return outcome_of_ends(run, err);
}

static struct inspected_port *find_port(const struct inspection *all,
					const struct inspected_port *port)
{
	for_each(had, all->ports)
		if (text_is(had->dev, port->dev) &&
		    !strcmp(had->mac ?: "", port->mac ?: ""))
			return had;
	return NULL;
}

static int describe_end(const struct link *link, enum side side,
			struct inspected_port *port)
{
	const struct port_info *other = &link->end[!side].port;
	int err = link_inspect(link, side, port);

	if (err)
		return err;
	/* A port is slow only beside what the other could do too. */
	if (link_has(link, !side) && !other->is_virtual)
		port->best_bps = fmin(port->best_bps, other->best_bps);
	/* A run may reset its ports, and the module sees every other loss of carrier. */
	port->carrier_changes = NAN;
	judge_port(port);
	return 0;
}

/* A port that cannot be described is no reason to stop. */
void study_describe(const struct link *link, const struct observer *observer)
{
	for (enum side side = NEAR; observer->equipment && side <= FAR;
	     side++) {
		DEFINE_LOCAL(inspected_port, port);

		if (link->end[side].host && !link->end[side].like &&
		    !describe_end(link, side, &port) &&
		    !find_port(observer->equipment, &port))
			record_move(array_add(&observer->equipment->ports),
				    &port);
	}
}

void study_look_again(const struct link *link, struct inspection *before)
{
	struct error outcome = {};

	error_keep(&outcome, ERR_FAILED);
	for (enum side side = NEAR; before && before->ports.n && side <= FAR;
	     side++) {
		DEFINE_LOCAL(inspected_port, after);

		if (link->end[side].host && !link->end[side].like &&
		    !link_inspect(link, side, &after) &&
		    find_port(before, &after) &&
		    (side == NEAR || !same_port(link->end, link->end + FAR)))
			judge_new_errors(find_port(before, &after), &after);
	}
	error_resume(&outcome);
}

/* Plans queues for the most that any trial will need, since ports are reset only once. */
static int plan_queues(struct study *s)
{
	struct raw_job job = { .xdp_recv = s->job.xdp_recv,
			       .direct_recv = s->job.direct_recv };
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
	if (err || contents_check(s) || contents_sizes(s))
		return err ?: ERR_REFUSED;
	err = link_open(&s->link, LOCK_STUDY, s->observer);
	if (!err)
		err = link_note_speed(&s->link, s->whole);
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
	struct inspected_port_array *ports = &s->log->inspection.ports;
	struct link_load load = study_load(s);
	int err = plan_queues(s);

	for (enum side side = NEAR; !err && side <= FAR; side++)
		err = describe_end(&s->link, side, array_add(ports));
	/* Joins before any reset, after which spanning tree may block the port again. */
	if (!err)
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
	err = study_settle(s);
	/* Our own resets are over, so any change of carrier from now on is a fault. */
	for (enum side side = NEAR; !err && side <= FAR; side++) {
		DEFINE_LOCAL(inspected_port, now);

		err = link_inspect(&s->link, side, &now);
		ports->item[side]->carrier_changes = now.carrier_changes;
	}
	return err;
}

int study_end(struct study *s, int err)
{
	struct error outcome = {};

	error_keep(&outcome, err);
	study_look_again(&s->link, &s->log->inspection);
	link_leave(&s->link, &s->whole->gateways);
	raw_release(&s->link);
	return error_resume(&outcome);
}
