/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A host with two ports, eth0 and eth1, and a path between them. It stands in
 * for a study's measurement, and works out by arithmetic what a run would count. Include
 * this after cmocka.h.
 */
#ifndef WR_UNIT_SIMULATOR_H
#define WR_UNIT_SIMULATOR_H

#include "base/wire.h"
#include "study/trial.h"

/* A zero is no limit, and no fault. Shares are of the line, or of the frames. */
struct simulation {
	double link_bps, core_pps;
	unsigned int cpus;
	double bus_share; /* for the two ways together */
	double card_pps; /* that each port can send */
	double receive_share; /* of a core, that receiving takes from the sender */
	double release_seconds; /* that the last frame is reported late */
	bool promiscuous;
	double duplex_loss; /* only while both ways run */
	struct simulated_way {
		double hop_share, hop_buffer; /* frames */
		double receiver_share;
		double loss, corrupt, crc;
		double delay_ns;
		bool uncounted, unchecked;
	} way[2];
	unsigned int stalled_trial; /* counts from 1; the sender loses 2% of it */
	unsigned int trials;
};

static struct simulation sim;

static double or_endless(double limit)
{
	return limit ?: INFINITY;
}

/* Any share of the frames, to a whole number whose mean is right. */
static double draw(double frames, double share)
{
	return floor(frames * share +
		     (double)(wr_random(1, sim.trials) >> 11) / 0x1p53);
}

static void simulate_receiver(struct raw_port *port, const struct raw_job *job,
			      size_t from, double line)
{
	const struct simulated_way *w = &sim.way[from];
	double frames = port->tx.frames, seconds = port->tx.seconds;
	double hop = line * or_endless(w->hop_share);
	double excess = floor(fmax(frames - hop * seconds, 0)),
	       queued = fmin(excess, w->hop_buffer);
	double span = seconds + queued / hop, left = frames - excess + queued;
	double dropped = floor(
		fmax(left - line * or_endless(w->receiver_share) * span, 0));
	double crc = draw(left, w->crc), corrupt = draw(left, w->corrupt);
	double got = left - dropped - crc - corrupt -
		     draw(left, w->loss + (job->n > 1) * sim.duplex_loss);
	struct rx *rx = &port->rx;

	set_textf(&rx->dev, "eth%d", !from);
	rx->nic.rx_overruns = dropped;
	rx->nic.tx_pause = 0;
	rx->latency_ns.min = w->delay_ns;
	rx->latency_ns.p99 = w->delay_ns + 1e9 * queued / hop;
	rx->frames = got;
	rx->checked = w->unchecked ? 0 : got;
	rx->corrupt = corrupt;
	rx->crc_errors = crc;
	rx->lost = w->uncounted ? NAN : frames - got;
	rx->lost_percent = 100 * rx->lost / frames;
	rx->seconds = span;
	rx->pps = got / span;
	rx->line_percent = 100 * got / span / line;
	rx->delay_growth_percent = queued < excess ? 0 : 100 * queued / frames;
	rx->busiest_interrupt_seconds = dropped ? span : 0;
}

/* Unless it is told otherwise, the planner trusts a core with 3 Mpps. */
static void simulate_port(struct raw_port *port, const struct raw_job *job,
			  const struct raw_direction *d)
{
	const struct traffic *t = d->stream;
	double size = t->sizes.part[0].first,
	       line = wire_pps(sim.link_bps, size);
	double bus = fmin(line * or_endless(sim.bus_share) / job->n,
			  or_endless(sim.card_pps));
	bool received = !job->unreceived || sim.promiscuous;
	struct raw_stream *stream = array_add(&port->streams);
	double asked, workers, cores, pps, frames;

	asked = t->rate.value * (t->rate.unit == RATE_PPS ? 1 : line / 100);
	workers = t->queues.n ?:
			  fmin(ceil(asked / 3e6), (double)sim.cpus / job->n);
	cores = workers * or_endless(sim.core_pps) *
		(1 - received * sim.receive_share);
	pps = fmin(fmin(asked, bus), cores) *
	      (sim.trials == sim.stalled_trial ? 0.98 : 1);
	frames = t->count ? (double)t->count :
			    round(pps * (double)job->time_ns / 1e9);
	pps = frames / (frames / pps + sim.release_seconds);
	set_text(&port->dev, d->link->end[d->from].at.dev);
	port->end = WIRERATE_END_TIME;
	port->direction = way_from(d->from);
	port->link_bps = sim.link_bps;
	port->tx.nic.rx_pause = 0;
	port->tx.frames = frames;
	port->tx.nic_frames = frames;
	port->tx.seconds = frames / pps;
	port->tx.pps = pps;
	port->tx.size_bytes = size;
	port->tx.wire_bps = sim.link_bps * pps / line;
	port->tx.line_percent = 100 * pps / line;
	stream->asked.pps = asked;
	stream->tx.seconds = port->tx.seconds;
	stream->tx.size_bytes = size;
	stream->tx.wire_bps = port->tx.wire_bps;
	stream->tx.behind_seconds = port->tx.seconds * (1 - pps / asked);
	for (int i = 0; i < workers; i++) {
		struct raw_worker *w = array_add(&port->workers);

		w->cpu = i;
		w->queue = i;
		w->idle_percent = 100 - 100 * pps / cores;
		w->blocked_percent = bus < fmin(asked, cores) ? 90 : 0;
	}
	if (received)
		simulate_receiver(port, job, d->from, line);
}

static int simulate(struct study *study, struct run *run)
{
	const struct raw_job *job = &study->job;

	sim.trials++;
	assert_int_equal(raw_check(job), 0);
	for (unsigned int i = 0; i < job->n; i++)
		simulate_port(array_add(&run->ports), job, &job->direction[i]);
	return 0;
}

#endif
