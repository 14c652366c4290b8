// SPDX-License-Identifier: GPL-2.0
/* Waits until a path passes frames, so that no trial counts its start as loss. */
#include "cli/format.h"
#include "cli/interrupt.h"
#include "judge/outcome.h"
#include "render/output.h"
#include "study/bench.h"
#include "xdp/xdp.h"

/* What RFC 2544 allows between learning and a trial. A link may flap in it. */
#define STEADY_NS (2 * NSEC_PER_SEC)
/* Spanning tree forwards nothing for 30 s after a link comes up. */
#define SILENCE_NS (45 * NSEC_PER_SEC)
#define POLL_NS (500 * NSEC_PER_MSEC)
#define NOTE_NS (5 * NSEC_PER_SEC)
/* Longer than a frame takes by satellite. */
#define FLIGHT_NS NSEC_PER_SEC

struct settling {
	struct bench *bench;
	u64 began, noted;
};

static void note(struct settling *s, const char *why, const char *dev)
{
	u64 now = now_ns();

	if (s->noted && now - s->noted < NOTE_NS)
		return;
	s->noted = now;
	output_note("waiting for the link: %s %s (%llu s)", why, dev,
		    (now - s->began) / NSEC_PER_SEC);
}

/* Points @down at an end that has no carrier, or at NULL. */
static int find_down(struct bench *b, const struct target **down)
{
	*down = NULL;
	for (unsigned int i = 0; i < ARRAY_SIZE(b->end) && !*down; i++) {
		json_object *reply = NULL;
		int err = bench_ask(b, i, SITE_INSPECT, NULL, &reply);

		if (!res_true(reply, "port.carrier"))
			*down = &b->end[i].at;
		json_object_put(reply);
		if (err)
			return err;
	}
	return 0;
}

static int await_carrier(struct settling *s)
{
	u64 began = now_ns(), down_at = began;
	const struct target *down;

	while (!interrupted()) {
		int err = find_down(s->bench, &down);

		if (err)
			return err;
		if (!down && now_ns() - down_at >= STEADY_NS)
			return 0;
		if (down && now_ns() - began > LINK_WAIT_NS)
			return fail(
				"%s has had no steady carrier for %s; check the cable, or avoid resetting the port with --no-xdp-recv",
				down->dev, fmt_ns(LINK_WAIT_NS).s);
		if (down) {
			down_at = now_ns();
			note(s, "no carrier yet on", down->dev);
		}
		wait_until(now_ns() + POLL_NS, -1);
	}
	return fail("interrupted");
}

/* Even a corrupt frame shows that the path is open. */
static bool arrived(json_object *result)
{
	json_object *rx = res_get(res_at(result, "ports", 0), "rx");

	return res_u64(rx, "frames") || res_u64(rx, "corrupt");
}

static int send_probe(struct bench *b, enum way_id way, json_object *result)
{
	const struct trial trial = { .pps = 2000, .count = 20, .workers = 1 };
	const struct series series = { b, way };
	u64 wait_ns = b->job.wait_ns, learn_ns = b->job.learn_ns;
	int err;

	b->job.wait_ns = FLIGHT_NS;
	b->job.learn_ns = 0;
	err = series_run(&series, &trial, result);
	/* A trial's last frames need as long as these did. */
	b->job.wait_ns = MAX(wait_ns, 2 * res_u64(res_at(result, "ports", 0),
						  "rx.latency_ns.p50"));
	b->job.learn_ns = learn_ns;
	return err;
}

/* A far end of release 1.0 resets its port only now, so a link may yet go. */
static bool lost_carrier(struct bench *b, json_object *result, int err)
{
	json_object *port = res_at(result, "ports", 0);
	const struct target *down = NULL;
	struct error kept = {};

	error_keep(&kept, err);
	if (find_down(b, &down))
		down = NULL;
	error_resume(&kept);
	return down || res_is(port, "end", "carrier-lost") ||
	       res_is(port, "rx.end", "carrier-lost");
}

static int give_up(struct bench *b, enum way_id way, json_object *result)
{
	verdict_direction(verdict_copy(b->result, res_get(result, "verdict")),
			  way);
	outcome_of_arrivals(result);
	if (way == WAY_REVERSE)
		return fail("%s; for a path with no way back, give --one-way",
			    error_message());
	return ERR_FAILED;
}

static int await_frames(struct settling *s, enum way_id way, u64 patience)
{
	u64 deadline = now_ns() + patience;
	struct bench *b = s->bench;
	bool open = false;
	int err = 0;

	while (!err && !open) {
		json_object *result = res_new();
		bool over = now_ns() > deadline;

		err = send_probe(b, way, result);
		open = !err && arrived(result);
		if (err && !over && !interrupted() &&
		    lost_carrier(b, result, err))
			err = await_carrier(s);
		else if (!err && !open && over)
			err = give_up(b, way, result);
		else if (!err && !open)
			note(s, "no frame has yet reached",
			     b->end[!way].at.dev);
		json_object_put(result);
	}
	return err;
}

int bench_settle(struct bench *b)
{
	struct settling s = { b, now_ns() };
	int err = await_carrier(&s);

	if (!err)
		err = await_frames(&s, WAY_FORWARD, SILENCE_NS);
	/* A switch opens both ways at once. */
	if (!err && !b->one_way)
		err = await_frames(&s, WAY_REVERSE, STEADY_NS);
	return err;
}
