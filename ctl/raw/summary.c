// SPDX-License-Identifier: GPL-2.0
/* Turns the counts that the sites report into the figures of a result. */
#include <wirerate/rate.h>
#include <wirerate/stamp.h>

#include "judge/wire.h"
#include "raw/plan.h"

/* The most that an adapter holds on its way to the wire: the 82598, and of GbE. */
#define FIFO_BYTES (320 << 10)
#define GIGABIT_FIFO_BYTES (64 << 10)

/* The kernel counts a core's time in hundredths of a second. */
#define IRQ_LOAD_SECONDS 0.19

/* Sums over some of a direction's workers. */
struct tally {
	u64 frames, bytes, dropped, busy, held;
	u64 first_ns, last_ns, slipped_ns;
	double slot_seconds; /* until the last frame's slot ends */
	const char *end;
};

static json_object *workers_of(const struct direction *d, unsigned int i)
{
	return res_at(d->from.host->poll, "senders",
		      res_u64(d->stream[i].sender, "sender"));
}

static double tally_bits(const struct tally *t)
{
	return wire_bits((double)t->frames, (double)t->bytes);
}

/* An early end outranks running out of time, and that reaching the count. */
static int end_rank(const char *end)
{
	if (!end)
		return 0;
	return !strcmp(end, "count") ? 1 : !strcmp(end, "time") ? 2 : 3;
}

static void tally_add(struct tally *to, const struct tally *from)
{
	if (from->frames && (!to->frames || from->first_ns < to->first_ns))
		to->first_ns = from->first_ns;
	to->last_ns = MAX(to->last_ns, from->last_ns);
	to->slipped_ns = MAX(to->slipped_ns, from->slipped_ns);
	to->slot_seconds = fmax(to->slot_seconds, from->slot_seconds);
	to->frames += from->frames;
	to->bytes += from->bytes;
	to->dropped += from->dropped;
	to->busy += from->busy;
	to->held += from->held;
	if (end_rank(from->end) > end_rank(to->end))
		to->end = from->end;
}

static struct tally tally_worker(json_object *w)
{
	u64 frames = res_u64(w, "frames");

	return (struct tally){
		.frames = frames,
		.bytes = res_u64(w, "bytes") + WR_FCS_LEN * frames,
		.dropped = res_u64(w, "dropped"),
		.busy = res_u64(w, "busy"),
		.held = res_u64(w, "held"),
		.first_ns = res_u64(w, "first_ns"),
		.last_ns = res_u64(w, "last_ns"),
		.slipped_ns = res_u64(w, "slipped_ns"),
		.end = res_str(w, "end"),
	};
}

static struct tally tally_stream(const struct plan *p,
				 const struct direction *d, unsigned int i)
{
	json_object *asked = res_get(d->stream[i].sender, "asked"), *w;
	struct tally t = {};

	res_for_each(w, workers_of(d, i), "") {
		struct tally one = tally_worker(w);

		tally_add(&t, &one);
	}
	if (res_is(asked, "timing", "constant"))
		t.slot_seconds =
			res_get(asked, "wire_bps") ?
				tally_bits(&t) / res_num(asked, "wire_bps") :
				(double)t.frames / res_num(asked, "pps");
	else if (end_rank(t.end) == end_rank("time"))
		t.slot_seconds = (double)p->job->time_ns / NSEC_PER_SEC;
	return t;
}

/* A driver releases a frame once the adapter has it, which is before it has left. */
static double tally_seconds(const struct tally *t, json_object *port)
{
	double port_bps = res_num(port, "link_bps");
	bool gigabit = port_bps <= 1e9 && !res_is(port, "driver", "ixgbe");
	double seconds = fmax((double)(t->last_ns - t->first_ns) / NSEC_PER_SEC,
			      t->slot_seconds);
	double waiting_bits = tally_bits(t) - seconds * port_bps;

	if (!t->frames)
		return NAN;
	if (waiting_bits > 0 &&
	    waiting_bits <= 8 * (gigabit ? GIGABIT_FIFO_BYTES : FIFO_BYTES))
		return tally_bits(t) / port_bps;
	return seconds;
}

static json_object *put_tx(json_object *o, const struct tally *t,
			   const struct direction *d, double link_bps)
{
	double seconds = tally_seconds(t, d->from.port);
	double bps = ratio(tally_bits(t), seconds);
	json_object *tx = res_object(o, "tx");

	res_set_u64(tx, "frames", t->frames);
	res_set_u64(tx, "bytes", t->bytes);
	res_set_num(tx, "seconds", seconds);
	res_set_num(tx, "pps", ratio((double)t->frames, seconds));
	res_set_num(tx, "wire_bps", bps);
	res_set_num(tx, "line_percent", 100 * ratio(bps, link_bps));
	res_set_num(tx, "size_bytes",
		    ratio((double)t->bytes, (double)t->frames));
	res_set_u64(tx, "dropped", t->dropped);
	res_set_u64(tx, "busy", t->busy);
	res_set_u64(tx, "held", t->held);
	res_set_num(tx, "slipped_seconds",
		    (double)t->slipped_ns / NSEC_PER_SEC);
	return tx;
}

/* The thread also waits before this stream's first frame and after its last. */
static double percent_of_span(json_object *w, const char *key)
{
	double span = res_num(w, "last_ns") - res_num(w, "first_ns");
	double share = ratio(res_num(w, key), span);

	return share > 1 ? 100 : 100 * share;
}

static void put_irq_load(json_object *o, const struct direction *d,
			 json_object *w)
{
	double span =
		(res_num(w, "last_ns") - res_num(w, "first_ns")) / NSEC_PER_SEC;
	json_object *seconds = NULL;

	if (res_get(w, "irq_cpu") && span >= IRQ_LOAD_SECONDS)
		seconds = res_at(d->from.host->poll, "interrupt_seconds",
				 res_u64(w, "irq_cpu"));
	res_set_num(o, "irq_cpu", res_num(w, "irq_cpu"));
	res_set_num(o, "irq_percent",
		    100 * ratio(res_num(seconds, ""),
				fmax(span, res_num(seconds, ""))));
}

static void put_workers(json_object *list, const struct direction *d,
			unsigned int i)
{
	const struct planned_stream *s = &d->stream[i];
	json_object *w;

	res_for_each(w, workers_of(d, i), "") {
		json_object *o = res_object(list, NULL);

		res_set_u64(o, "cpu", res_u64(w, "cpu"));
		res_set_u64(o, "queue", res_u64(w, "queue"));
		res_set_u64(o, "frames", res_u64(w, "frames"));
		res_set_num(o, "stream",
			    s->first < WR_STREAM_IDS ?
				    (double)(s->first + w_i) :
				    NAN);
		res_set_num(o, "idle_percent", percent_of_span(w, "idle_ns"));
		res_set_num(o, "blocked_percent",
			    percent_of_span(w, "blocked_ns"));
		res_set_num(o, "absent_percent",
			    percent_of_span(w, "absent_ns"));
		put_irq_load(o, d, w);
		res_set_u64(o, "pool_bytes", res_u64(w, "pool_bytes"));
	}
}

/* More arrivals than were sent means duplicates that could not be told. */
static void put_loss(json_object *rx, u64 sent, bool known)
{
	u64 unique = res_u64(rx, "frames") - res_u64(rx, "duplicates");
	double lost = known && unique <= sent ? (double)(sent - unique) : NAN;

	res_set_num(rx, "lost", lost);
	res_set_num(rx, "lost_percent", 100 * ratio(lost, (double)sent));
}

/* The sender's counts show the loss of a stream's head and tail, or all of it. */
static void put_stream_losses(json_object *rx, json_object *workers, bool known)
{
	json_object *streams = res_get(rx, "streams"), *w, *s;

	res_for_each(w, workers, "") {
		json_object *found = NULL;

		if (!res_get(w, "stream") || !streams)
			continue;
		res_for_each(s, streams, "")
			if (res_num(s, "id") == res_num(w, "stream"))
				found = s;
		if (!found) {
			found = res_object(streams, NULL);
			res_set_u64(found, "id", res_u64(w, "stream"));
			res_set_u64(found, "frames", 0);
		}
		put_loss(found, res_u64(w, "frames"), known);
	}
}

static json_object *receiver_of(const struct direction *d)
{
	return res_at(d->to.host->poll, "receivers", d->receiver);
}

static json_object *nic_of(const struct end *end)
{
	return res_at(end->host->poll, "nics", res_u64(end->port, "port"));
}

/* Counts from the middle of a lost peer's run would pass for loss. */
static bool is_counted(const struct plan *p, const struct direction *d)
{
	return !p->deaf && !res_u64(receiver_of(d), "untracked") &&
	       !host_lost(d->to.host) && !host_lost(d->from.host);
}

static json_object *put_rx(json_object *o, const struct direction *d,
			   unsigned int group)
{
	static const char *const later[] = { "checked", "queues",
					     "delay_growth_percent" };
	json_object *rx = res_at(receiver_of(d), "groups", group);

	rx = res_set(o, "rx", res_str(rx, "dev") ? res_copy(rx) : res_new());
	/* Release 1.0 does not know them. */
	for (size_t i = 0; i < ARRAY_SIZE(later); i++)
		res_set_num(rx, later[i], res_num(rx, later[i]));
	/* Two hosts share no clock. */
	if (d->from.host && d->from.host != d->to.host)
		res_set(rx, "latency_ns", NULL);
	return rx;
}

/*
 * Frames arrive no faster than they were sent, though a few that wait for one
 * interrupt seem to. So the rate is over the longer of the two times.
 */
static void put_arrival_rate(json_object *o, double link_bps)
{
	json_object *rx = res_get(o, "rx");
	double frames = res_num(rx, "frames"),
	       unique = frames - (double)res_u64(rx, "duplicates");
	double seconds = fmax(res_num(o, "tx.seconds"),
			      ratio(frames, res_num(rx, "pps")));
	double bps = ratio(wire_bits(frames, res_num(rx, "bytes")), seconds);

	res_set_num(rx, "pps", ratio(frames, seconds));
	res_set_num(rx, "wire_bps", bps);
	res_set_num(rx, "line_percent",
		    100 * ratio(frames ? bps * unique / frames : bps,
				link_bps));
}

/* A corrupt frame's stream is unknown, so of several it goes to any that lost one. */
static void put_corrupt(json_object *rx, const struct direction *d)
{
	double corrupt = res_num(receiver_of(d), "corrupt");

	if (d->from.host && corrupt > res_num(rx, "lost"))
		corrupt = res_num(rx, "lost");
	res_set_num(rx, "corrupt", corrupt);
	res_set_num(rx, "crc_errors", res_num(nic_of(&d->to), "rx_crc_errors"));
}

/* With no sender's count, loss is the gaps in the numbers, and the corrupt frames. */
static void put_lone_loss(json_object *rx, const struct direction *d,
			  bool counted)
{
	u64 corrupt = res_u64(receiver_of(d), "corrupt"),
	    frames = res_u64(rx, "frames");

	put_loss(rx,
		 frames - res_u64(rx, "duplicates") +
			 MAX(res_u64(rx, "lost"), corrupt),
		 counted && (frames ? !!res_get(rx, "lost") : corrupt > 0));
}

static double busiest_interrupts(const struct host *host)
{
	json_object *seconds;
	double most = NAN;

	res_for_each(seconds, host->poll, "interrupt_seconds")
		most = fmax(most, res_num(seconds, ""));
	return most;
}

static void put_receiver(json_object *o, const struct plan *p,
			 const struct direction *d, u64 sent)
{
	static const char *const keys[] = { "other", "untracked", "hook",
					    "hook_note", "end" };
	json_object *rx = put_rx(o, d, d->group);

	if (d->to.host->peer)
		res_set_str(rx, "host", d->to.host->name);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		res_set(rx, keys[i],
			json_object_get(res_get(receiver_of(d), keys[i])));
	res_set_str(rx, "driver", res_str(d->to.port, "driver"));
	res_set(rx, "nic", json_object_get(nic_of(&d->to)));
	res_set_num(rx, "busiest_core_seconds",
		    res_num(d->to.host->poll, "busiest_core_seconds"));
	res_set_num(rx, "busiest_interrupt_seconds",
		    busiest_interrupts(d->to.host));
	if (d->from.host) {
		put_loss(rx, sent, is_counted(p, d));
		put_stream_losses(rx, res_get(o, "workers"), is_counted(p, d));
		put_arrival_rate(o, direction_link_bps(p, d));
	} else {
		put_lone_loss(rx, d, is_counted(p, d));
	}
	put_corrupt(rx, d);
}

/*
 * How far a stream fell behind its schedule. Random gaps add up to their mean
 * within a few standard deviations, which are the root of their number.
 */
static void put_behind(json_object *s, const struct plan *p)
{
	const char *unit = res_get(s, "asked.wire_bps") ? "wire_bps" : "pps";
	json_object *asked = res_get(s, "asked"), *tx = res_get(s, "tx");
	double seconds = res_num(tx, "seconds"), behind;
	double share = res_num(tx, unit) / res_num(asked, unit);
	bool timed = res_is(s, "end", "time");

	if (res_is(asked, "timing", "poisson"))
		share *= 1 + 4 / sqrt(res_num(tx, "frames"));
	behind = fmax(seconds * (1 - share),
		      seconds - res_num(asked, "seconds"));
	/* A schedule that is not even must at least end on time. */
	if (timed && !res_is(asked, "timing", "constant"))
		behind = fmax(behind,
			      seconds - (double)p->job->time_ns / NSEC_PER_SEC);
	/* The seconds begin at the first frame, however late that was. */
	if (timed || !res_is(asked, "timing", "constant"))
		behind = fmax(behind, res_num(tx, "slipped_seconds"));
	if (isnan(share) && res_is(asked, "timing", "constant"))
		behind = NAN;
	res_set_num(tx, "behind_seconds", behind < 0 ? 0 : behind);
}

static u64 put_sender(json_object *o, const struct plan *p,
		      const struct direction *d, double link_bps)
{
	json_object *first = res_at(workers_of(d, 0), "", 0), *streams,
		    *workers, *tx;
	json_object *nic = nic_of(&d->from);
	struct tally total = {};

	streams = must(json_object_new_array());
	workers = must(json_object_new_array());
	for (unsigned int i = 0; i < d->nr_streams; i++) {
		struct tally t = tally_stream(p, d, i);
		json_object *s = res_object(streams, NULL);

		res_set_str(s, "name", res_str(d->stream[i].spec, "name"));
		res_set(s, "options", json_object_get(d->stream[i].spec));
		res_set(s, "asked",
			json_object_get(res_get(d->stream[i].sender, "asked")));
		res_set_str(s, "end", t.end);
		put_tx(s, &t, d, link_bps);
		if (d->to.host && d->nr_streams > 1) {
			put_loss(put_rx(s, d, d->group + 1 + i), t.frames,
				 is_counted(p, d));
			put_arrival_rate(s, link_bps);
		}
		put_behind(s, p);
		put_workers(workers, d, i);
		tally_add(&total, &t);
	}
	if (res_str(first, "dev"))
		res_set_str(o, "dev", res_str(first, "dev"));
	res_set_str(o, "engine", res_str(first, "engine"));
	res_set_str(o, "end", total.end);
	tx = put_tx(o, &total, d, link_bps);
	res_set_num(tx, "nic_frames",
		    res_is(o, "engine", "inject") ? NAN :
						    res_num(nic, "tx_frames"));
	res_set(tx, "nic", json_object_get(nic));
	res_set(o, "workers", workers);
	res_set(o, "streams", streams);
	return total.frames;
}

void plan_summarize(const struct plan *p, json_object *result)
{
	json_object *ports = res_array(result, "ports");

	for (const struct direction *d = p->direction; d < p->direction + p->n;
	     d++) {
		const struct end *near = d->from.host ? &d->from : &d->to;
		double link_bps = direction_link_bps(p, d);
		json_object *o = res_object(ports, NULL);
		u64 sent = 0;

		res_set_str(o, "dev", res_str(near->port, "dev"));
		if (near->host->peer)
			res_set_str(o, "host", near->host->name);
		res_set_str(o, "driver", res_str(near->port, "driver"));
		res_set_num(o, "link_bps", link_bps);
		res_set_num(o, "port_bps", res_num(near->port, "link_bps"));
		res_set_num(o, "mtu", res_num(near->port, "mtu"));
		res_set_num(o, "tx_queues", res_num(near->port, "tx_queues"));
		if (d->from.host)
			sent = put_sender(o, p, d, link_bps);
		if (d->to.host)
			put_receiver(o, p, d, sent);
		else
			res_set(o, "rx", NULL);
	}
}
