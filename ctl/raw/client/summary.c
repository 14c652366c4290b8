// SPDX-License-Identifier: GPL-2.0
/* Turns the counts that the agents report into the figures of a result. */
#include "base/wire.h"
#include "raw/client/plan.h"

/* The largest transmit FIFOs: the 82598's, and among gigabit adapters the 82576's. */
#define FIFO_BYTES (320 << 10)
#define GIGABIT_FIFO_BYTES (40 << 10)
/* The shortest span with a load from interrupts: the kernel counts in ticks of 10 ms. */
#define IRQ_LOAD_SECONDS 0.19

/* Whether the host was lost before it left @state, so that its last counts are not final. */
static bool is_stale(const struct participant *at, int state)
{
	return host_lost(at->host) && at->poll.state <= state;
}

static const struct sender_state *state_of(const struct direction *d,
					   const struct planned_stream *s)
{
	if (is_stale(d->from.at, WIRERATE_STATE_SENDING))
		return BLANK(sender_state);
	return array_at(d->from.at->poll.senders, s->sender.sender);
}

static const struct receiver_counts *receiver_of(const struct direction *d)
{
	if (is_stale(d->to.at, WIRERATE_STATE_LISTENING))
		return BLANK(receiver_counts);
	return array_at(d->to.at->poll.receivers, d->receiver);
}

static const struct nic *nic_of(const struct planned_end *end)
{
	return array_at(end->at->poll.nics, end->port->port);
}

/* Ranks the reasons for an end: an early one, then the time limit, then the count. */
static int end_rank(int end)
{
	return MIN(end, WIRERATE_END_TIME + 1);
}

/* Adds up the counts of workers, or of whole streams. @to starts as zeros. */
static void add_worker_counts(struct worker_state *to,
			      const struct worker_state *from)
{
	if (from->frames && (!to->frames || from->first_ns < to->first_ns))
		to->first_ns = from->first_ns;
	to->last_ns = MAX(to->last_ns, from->last_ns);
	to->slipped_ns = fmax(to->slipped_ns, from->slipped_ns);
	to->slot_seconds = fmax(to->slot_seconds, from->slot_seconds);
	to->frames += from->frames;
	to->bytes += from->bytes;
	to->dropped += from->dropped;
	to->busy += from->busy;
	to->held += from->held;
	to->unsent += from->unsent;
	if (end_rank(from->end) > end_rank(to->end))
		to->end = from->end;
}

static struct worker_state totals_stream(const struct plan *p,
					 const struct direction *d,
					 const struct planned_stream *s)
{
	const struct asked *asked = &s->sender.asked;
	struct worker_state t = {};

	if (!state_of(d, s)->workers.n)
		return UNKNOWN(worker_state);
	for_each(w, state_of(d, s)->workers)
		add_worker_counts(&t, w);
	t.bytes += WR_FCS_LEN * t.frames;
	if (asked->timing == WIRERATE_TIMING_CONSTANT && known(asked->wire_bps))
		t.slot_seconds = wire_bits(t.frames, t.bytes) / asked->wire_bps;
	else if (asked->timing == WIRERATE_TIMING_CONSTANT)
		t.slot_seconds = t.frames / asked->pps;
	else if (t.end == WIRERATE_END_TIME)
		t.slot_seconds = to_seconds(p->job->time_ns);
	if (asked->timing == WIRERATE_TIMING_CONSTANT && t.unsent > 0)
		t.slot_seconds *= 1 + ratio(t.unsent, t.frames);
	return t;
}

/*
 * The time spent sending. Drivers release frames before they leave, so it is extended to
 * the time on the wire if the excess fits the adapter's FIFO.
 */
static double totals_seconds(const struct worker_state *t,
			     const struct port_info *port)
{
	bool gigabit = port->link_bps <= 1e9 && !text_is(port->driver, "ixgbe");
	double seconds =
		fmax(to_seconds(t->last_ns - t->first_ns), t->slot_seconds);
	double bits = wire_bits(t->frames, t->bytes);
	double waiting_bits = bits - seconds * port->link_bps;

	if (!(t->frames > 0))
		return NAN;
	if (waiting_bits > 0 &&
	    waiting_bits <= 8 * (gigabit ? GIGABIT_FIFO_BYTES : FIFO_BYTES))
		return bits / port->link_bps;
	return seconds;
}

static void set_tx(struct tx *tx, const struct worker_state *t,
		   const struct direction *d)
{
	tx->frames = t->frames;
	tx->bytes = t->bytes;
	tx->seconds = totals_seconds(t, d->from.port);
	tx->pps = ratio(t->frames, tx->seconds);
	tx->wire_bps = ratio(wire_bits(t->frames, t->bytes), tx->seconds);
	tx->line_percent = 100 * ratio(tx->wire_bps, d->link_bps);
	tx->size_bytes = ratio(t->bytes, t->frames);
	tx->dropped = t->dropped;
	tx->busy = t->busy;
	tx->held = t->held;
	tx->unsent = t->unsent;
	if (known(t->frames))
		tx->slipped_seconds = t->slipped_ns / NSEC_PER_SEC;
}

/* A share of at most 100%: the thread also waits before and after this stream's frames. */
static double percent_of_span(double ns, double span_ns)
{
	return ns > span_ns && span_ns > 0 ? 100 : 100 * ratio(ns, span_ns);
}

static void add_workers(struct raw_port *port, const struct direction *d,
			const struct planned_stream *s)
{
	const struct sender_state *state = state_of(d, s);

	for_each(w, state->workers) {
		double irq_seconds =
			array_at(d->from.at->poll.interrupt_seconds, w->irq_cpu)
				->value;
		double span_ns = (double)w->last_ns - (double)w->first_ns;
		struct raw_worker *o = array_add(&port->workers);

		o->cpu = w->cpu;
		o->queue = w->queue;
		o->hardware_queue = w->hardware_queue;
		o->frames = w->frames;
		o->unsent = w->unsent;
		if (s->first < WR_STREAM_IDS)
			o->stream = (double)(s->first +
					     index_of(w, state->workers));
		o->idle_percent = percent_of_span(w->idle_ns, span_ns);
		o->blocked_percent = percent_of_span(w->blocked_ns, span_ns);
		o->absent_percent = percent_of_span(w->absent_ns, span_ns);
		o->starved_percent = percent_of_span(w->starved_ns, span_ns);
		o->irq_cpu = w->irq_cpu;
		if (span_ns >= IRQ_LOAD_SECONDS * NSEC_PER_SEC)
			o->irq_percent = percent_of_span(
				irq_seconds * NSEC_PER_SEC, span_ns);
		o->pool_bytes = w->pool_bytes;
	}
}

/*
 * Whether loss can be computed: the run was not cut off, all frames were tracked and no
 * host was lost. Partial counts would look like loss.
 */
static bool is_counted(const struct plan *p, const struct direction *d)
{
	return !p->cut_off &&
	       !(array_at(receiver_of(d)->groups, d->group)->untracked > 0) &&
	       !host_lost(d->to.at->host) &&
	       !(d->from.at && host_lost(d->from.at->host));
}

/* Sets the loss. More arrivals than frames sent means undetected duplicates. */
static void set_loss(struct rx_counts *rx, double sent, bool counted)
{
	double unique = rx->frames - or_zero(rx->duplicates);

	rx->has_sender = true;
	rx->lost = counted && unique <= sent ? sent - unique : NAN;
	rx->lost_percent = 100 * ratio(rx->lost, sent);
}

/* The sender's counts show the loss of a stream's head and tail, or all of it. */
static void set_stream_losses(struct raw_port *port, bool counted)
{
	for_each(w, port->workers) {
		struct rx_stream *found = NULL;

		if (!known(w->stream) || !known(port->rx.frames))
			continue;
		for_each(s, port->rx.streams)
			if (s->id == w->stream)
				found = s;
		if (!found) {
			found = array_add(&port->rx.streams);
			found->id = w->stream;
			found->frames = 0;
		}
		set_loss(&found->counts, w->frames + or_zero(w->unsent),
			 counted);
	}
}

static void set_rx(struct rx *rx, const struct direction *d, size_t group)
{
	record_copy(rx, array_at(receiver_of(d)->groups, group));
	set_text(&rx->dev, rx->dev ?: d->to.port->dev);
	/* There is no latency between two hosts, since they share no clock. */
	if (d->from.at && d->from.at != d->to.at)
		record_clear(&rx->latency_ns);
}

/*
 * Frames arrive no faster than they were sent, though a few that wait for one
 * interrupt seem to. So the rate is over the longer of the two times. A tag
 * that comes or goes on the way changes no rate.
 */
static void set_arrival_rate(struct rx *rx, const struct tx *tx,
			     double link_bps)
{
	double seconds = fmax(tx->seconds, ratio(rx->frames, rx->pps));
	double unique = rx->frames - or_zero(rx->duplicates);
	double added = rx->bytes / rx->frames - tx->size_bytes;
	bool retagged = fabs(added) <= 2 * VLAN_TAG &&
			(added == round(added) || rx->lost == 0);

	rx->of_sender = true;
	rx->pps = ratio(rx->frames, seconds);
	rx->wire_bps = ratio(wire_bits(rx->frames,
				       retagged ? rx->frames * tx->size_bytes :
						  rx->bytes),
			     seconds);
	rx->line_percent =
		100 *
		ratio(rx->wire_bps * (rx->frames ? unique / rx->frames : 1),
		      link_bps);
}

/* With no sender's count, loss is the gaps in the numbers, and the corrupt frames. */
static void set_lone_loss(struct rx *rx, bool counted)
{
	double missing = fmax(or_zero(rx->lost), rx->corrupt);

	counted &= rx->frames ? known(rx->lost) : rx->corrupt > 0;
	set_loss(&rx->counts, rx->frames - or_zero(rx->duplicates) + missing,
		 counted);
}

/* Sending and receiving share a core if frames were counted where a worker or its interrupt ran. */
static void set_sharing(struct raw_port *port, const struct direction *d)
{
	const struct list *cpus = &port->rx.cpus;

	for_each(w, port->workers) {
		w->receiving_percent = 0;
		for (unsigned int i = 0; d->from.at == d->to.at && i < cpus->n;
		     i++) {
			double seconds =
				array_at(d->to.at->poll.interrupt_seconds,
					 cpus->item[i])
					->value;

			if (cpus->item[i] == w->cpu &&
			    known(port->rx.polling_seconds))
				w->receiving_percent =
					fmin(100 * port->rx.polling_seconds /
						     port->tx.seconds,
					     100);
			else if (cpus->item[i] == w->cpu ||
				 cpus->item[i] == w->irq_cpu)
				w->receiving_percent = higher(
					w->receiving_percent,
					port->tx.seconds < IRQ_LOAD_SECONDS ?
						NAN :
						fmin(100 * seconds /
							     port->tx.seconds,
						     100));
		}
	}
}

static void find_strays(struct rx *rx, const struct plan *p,
			const struct direction *d)
{
	const struct planned_stream *last = &d->stream[d->nr_streams - 1];

	for (const struct participant *h = p->host; h < p->host + p->nr_hosts;
	     h++) {
		for_each(receiver, h->poll.receivers) {
			struct stray *stray = NULL;

			for_each(s, receiver->strays) {
				if (s->id < d->stream->first ||
				    s->id >= last->first + last->ids)
					continue;
				stray = stray ?: array_add(&rx->wrong_ports);
				stray->frames =
					or_zero(stray->frames) + s->frames;
				set_text(&stray->dev,
					 array_at(receiver->groups, 0)->dev);
				set_text(&stray->host, host_name(h->host));
			}
		}
	}
}

static void set_receiver(struct raw_port *port, const struct plan *p,
			 const struct direction *d)
{
	const struct participant *at = d->to.at;
	struct rx *rx = &port->rx;

	set_rx(rx, d, d->group);
	set_text(&rx->host, host_name(at->host));
	set_text(&rx->driver, d->to.port->driver);
	set_text(&rx->hook_note, rx->hook_note ?: d->to.endpoint->no_xdp);
	rx->direct_possible = d->to.port->can_steer && rx->hook != HOOK_DIRECT;
	rx->nic = *nic_of(&d->to);
	rx->crc_errors = rx->nic.rx_crc_errors;
	rx->busiest_core_seconds = at->poll.busiest_core_seconds;
	for_each(seconds, at->poll.interrupt_seconds)
		rx->busiest_interrupt_seconds =
			fmax(rx->busiest_interrupt_seconds, seconds->value);
	if (!d->from.at) {
		set_lone_loss(rx, is_counted(p, d));
		return;
	}
	set_loss(&rx->counts, frames_due(&port->tx), is_counted(p, d));
	set_stream_losses(port, is_counted(p, d));
	set_sharing(port, d);
	find_strays(rx, p, d);
	set_arrival_rate(rx, &port->tx, d->link_bps);
	/* Corrupt frames have no known stream, so a direction gets no more of them than it lost. */
	if (rx->corrupt > rx->lost)
		rx->corrupt = rx->lost;
}

/*
 * How far a stream fell behind its schedule. Random gaps add up to their mean
 * within a few standard deviations, which are the root of their number.
 */
static double seconds_behind(const struct raw_stream *s, u64 time_ns)
{
	const struct asked *asked = &s->asked;
	const struct tx *tx = &s->tx;
	bool even = asked->timing == WIRERATE_TIMING_CONSTANT;
	bool timed = s->end == WIRERATE_END_TIME;
	double share = known(asked->wire_bps) ? tx->wire_bps / asked->wire_bps :
						tx->pps / asked->pps;
	double behind;

	if (isnan(tx->frames) || (isnan(share) && even))
		return NAN;
	/* Frames that fell due with no carrier do not put the sender behind its schedule. */
	if (tx->unsent > 0)
		share *= frames_due(tx) / tx->frames;
	if (asked->timing == WIRERATE_TIMING_POISSON)
		share *= 1 + 4 / sqrt(tx->frames);
	behind = fmax(tx->seconds * (1 - share), tx->seconds - asked->seconds);
	/* A schedule that is not even must at least end on time. */
	if (timed && !even)
		behind = fmax(behind, tx->seconds - to_seconds(time_ns));
	/*
	 * Adds the worker's own slip, since tx->seconds starts at the first frame and
	 * hides a late start.
	 */
	if (timed || !even)
		behind = fmax(behind, tx->slipped_seconds);
	return behind < 0 ? 0 : behind;
}

static void set_sender(struct raw_port *port, const struct plan *p,
		       const struct direction *d)
{
	const struct worker_state *first =
		array_at(state_of(d, d->stream)->workers, 0);
	struct worker_state total = {};

	for (unsigned int i = 0; i < d->nr_streams; i++) {
		const struct planned_stream *planned = &d->stream[i];
		struct worker_state t = totals_stream(p, d, planned);
		struct raw_stream *s = array_add(&port->streams);

		set_text(&s->name, planned->traffic.name);
		traffic_to_options(&planned->traffic, &s->options);
		s->asked = planned->sender.asked;
		s->end = t.end;
		set_tx(&s->tx, &t, d);
		s->tx.mixed = sizes_differ(&planned->traffic.sizes);
		port->tx.mixed |= s->tx.mixed;
		s->tx.behind_seconds = seconds_behind(s, p->job->time_ns);
		if (d->to.at && s->name) {
			set_rx(&s->rx, d, d->group + 1 + i);
			set_loss(&s->rx.counts, frames_due(&s->tx),
				 is_counted(p, d));
			set_arrival_rate(&s->rx, &s->tx, d->link_bps);
		}
		add_workers(port, d, planned);
		add_worker_counts(&total, &t);
	}
	if (first->dev)
		set_text(&port->dev, first->dev);
	port->engine = first->engine;
	port->end = total.end;
	set_tx(&port->tx, &total, d);
	port->tx.of_port = true;
	port->tx.repeated = d->repeats;
	port->tx.carrier_lost = first->carrier_lost;
	port->tx.direct_possible = has_tx(port) &&
				   raw_spare_queues(d->from.endpoint) > 0 &&
				   port->engine != WIRERATE_ENGINE_DIRECT;
	port->tx.nic = *nic_of(&d->from);
	if (port->engine != WIRERATE_ENGINE_INJECT)
		port->tx.nic_frames = port->tx.nic.tx_frames;
}

static void set_frame_bits(struct tx *tx, struct rx *rx)
{
	tx->frame_bps = frame_bps(tx->wire_bps, tx->pps);
	rx->frame_bps = frame_bps(rx->wire_bps, rx->pps);
}

void plan_summarize(const struct plan *p, struct run *run)
{
	array_clear(&run->ports);
	for_each_direction(d, p) {
		const struct planned_end *near = d->from.at ? &d->from : &d->to;
		struct raw_port *port = array_add(&run->ports);

		set_text(&port->dev, near->port->dev);
		set_text(&port->host, host_name(near->at->host));
		set_text(&port->driver, near->port->driver);
		port->direction = d->way;
		port->link_bps = d->link_bps;
		port->port_bps = near->port->link_bps;
		port->mtu = near->port->mtu;
		port->tx_queues = near->port->tx_queues;
		if (d->from.at)
			set_sender(port, p, d);
		if (d->to.at)
			set_receiver(port, p, d);
		loss_settle(port);
		set_frame_bits(&port->tx, &port->rx);
		for_each(stream, port->streams)
			set_frame_bits(&stream->tx, &stream->rx);
	}
	totals_of_ports(run);
}
