// SPDX-License-Identifier: GPL-2.0
/* Waits until a path passes frames, so that no trial counts its start as loss. */
#include "study/trial.h"
#include "sys/xdp.h"

/* What RFC 2544 allows between learning and a trial. A link may flap in it. */
#define STEADY_NS (2 * NSEC_PER_SEC)
/* Spanning tree forwards nothing for 30 s after a link comes up. */
#define SILENCE_NS (45 * NSEC_PER_SEC)
#define POLL_NS (500 * NSEC_PER_MSEC)
#define NOTE_NS (5 * NSEC_PER_SEC)

struct settling {
	struct study *study;
	u64 began, noted;
};

static void note(struct settling *s, const char *why, const char *dev)
{
	u64 now = now_ns();

	if (s->noted && now - s->noted < NOTE_NS)
		return;
	s->noted = now;
	s->study->observer->note("waiting for the link: %s %s (%llu s)", why,
				 dev, (now - s->began) / NSEC_PER_SEC);
}

/* Points @down at an end that has no carrier, or at NULL. */
static int find_down(struct study *study, const struct target **down)
{
	DEFINE_LOCAL(inspected_port, port);

	*down = NULL;
	for (enum side side = NEAR; side <= FAR && !*down; side++) {
		int err = link_inspect(&study->link, side, &port);

		if (err)
			return err;
		if (!port.carrier)
			*down = &study->link.end[side].at;
	}
	return 0;
}

static int await_carrier(struct settling *s)
{
	u64 began = now_ns(), down_at = began;
	const struct target *down;

	while (!interrupted()) {
		int err = find_down(s->study, &down);

		if (err)
			return err;
		if (!down && now_ns() - down_at >= STEADY_NS)
			return 0;
		if (down && now_ns() - began > LINK_WAIT_NS) {
			error_set(
				"%s has had no steady carrier for %s; check the cable, or avoid resetting the port with --no-xdp-recv",
				down->dev, fmt_ns(LINK_WAIT_NS).s);
			return -ENOLINK;
		}
		if (down) {
			down_at = now_ns();
			note(s, "no carrier yet on", down->dev);
		}
		wait_until(now_ns() + POLL_NS, -1);
	}
	return fail("interrupted");
}

static int check_path(struct study *study, enum way way, struct run *run)
{
	const struct trial trial = {
		.pps = 2000, .count = 20, .workers = 1, .path_check = true
	};
	const struct series series = { study, way, study->shortest };
	int err = series_run(&series, &trial, run);
	const struct rx *rx = &array_at(run->ports, 0)->rx;

	if (rx_has_faults(rx))
		record_copy(array_add(&study->log->other_trials), run);
	/* A trial's last frames need as long as these did. */
	study->wait_ns =
		MAX(study->wait_ns, 2 * (u64)fmax(rx->latency_ns.p50, 0));
	return err;
}

/* A link can drop again a moment after the reset that attaching XDP causes. */
static bool carrier_dropped(struct study *study, const struct run *run, int err)
{
	const struct target *down;
	struct error kept = {};

	error_keep(&kept, err);
	find_down(study, &down);
	error_resume(&kept);
	return down || lost_carrier(array_at(run->ports, 0));
}

static int give_up(struct study *study, enum way way, struct run *run)
{
	if (!routed_arrivals(&study->link, run, 0))
		outcome_of_arrivals(run);
	verdict_copy(&study->whole->verdict, &run->verdict);
	study->whole->verdict.direction = way;
	if (way == WAY_REVERSE)
		return fail(
			"%s; for a path with no way back, such as a NAT, give --one-way",
			error_message());
	return ERR_FAILED;
}

static int await_frames(struct settling *s, enum way way, u64 timeout)
{
	u64 deadline = now_ns() + timeout;
	struct study *study = s->study;
	bool open = false;
	int err = 0;

	while (!err && !open) {
		bool over = now_ns() > deadline;
		DEFINE_LOCAL(run, run);
		const struct rx *rx;

		err = check_path(study, way, &run);
		rx = &array_at(run.ports, 0)->rx;
		/* Even a corrupt frame shows that the path is open. */
		open = !err && (rx->frames > 0 || rx->corrupt > 0);
		if (err && !over && !interrupted() &&
		    carrier_dropped(study, &run, err))
			err = await_carrier(s);
		else if (!err && !open && over)
			err = give_up(study, way, &run);
		else if (!err && !open)
			note(s, "no frame has yet reached",
			     study->link.end[!way].at.dev);
	}
	return err;
}

int study_settle(struct study *study)
{
	struct settling s = { study, now_ns() };
	/* Gateways that have answered show an open path, unless a port was reset since. */
	bool open = link_is_routed(&study->link) && !study->job.xdp_recv;
	int err = await_carrier(&s);

	if (!err)
		err = await_frames(&s, WAY_FORWARD,
				   open ? STEADY_NS : SILENCE_NS);
	/* A switch opens both ways at once. */
	if (!err && !study->one_way)
		err = await_frames(&s, WAY_REVERSE, STEADY_NS);
	/* This engine resets a port when it first sends on it. */
	if (!err && study->engine == WIRERATE_ENGINE_XDP)
		err = await_carrier(&s);
	return err;
}
