/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A host with two ports, eth0 and eth1, and a path between them. It stands in for a
 * study's measurement, and works out what a run would count, slice by slice of its
 * time. Include this after cmocka.h.
 */
#ifndef WR_UNIT_SIMULATOR_H
#define WR_UNIT_SIMULATOR_H

#include "base/wire.h"
#include "judge/judge.h"
#include "study/validate/rfc2544.h"

#include "parse.h"

#define SLICE_SECONDS 0.1
#define BETWEEN_TRIALS_SECONDS 0.05
#define OUTAGE_SECONDS 0.02
#define SIMULATED_FLOWS 2016
#define SIMULATED_QUEUES 64

enum harm {
	HARM_LOSS,
	HARM_CRC,
	HARM_CORRUPT,
	HARM_DUPLICATE,
	HARMS
};

/* A fault hits the frames that meet all its conditions that are not zero. */
struct fault {
	enum harm harm;
	double share; /* of those frames; or, with @burst, that start one */
	double burst; /* frames running that each hit takes */
	double from, window, period; /* in seconds of the whole study */
	bool only_zeros, only_one_flow, only_last_queue, only_duplex, only_hot;
	bool per_bit; /* @share is of the bits on the wire */
};

/* A zero is no limit, and no fault. Shares are of the line, or of the frames. */
struct simulation {
	double link_bps, core_pps;
	unsigned int cpus;
	double bus_share; /* for the two ways together */
	double card_pps; /* that each port can send */
	double receive_share; /* of a core, that receiving takes from the sender */
	double release_seconds; /* that the last frame is reported late */
	bool promiscuous;
	struct simulated_way {
		double hop_share, hop_buffer; /* frames */
		double receiver_share;
		double loss, corrupt, crc;
		double delay_ns;
		bool uncounted, unchecked;
		double hop_bucket; /* the frames that a policer lets through beyond its rate */
		double hop_wander; /* the share by which the hop's rate varies either way */
		double heat_seconds,
			heat_share; /* of unbroken load; what is then left */
		bool heat_drops; /* the excess, and does not hold the sender back */
		struct fault fault[2];
	} way[2];
	unsigned int stalled_trial; /* counts from 1; the sender loses 2% of it */
	double stalls; /* in a second: the host sends nothing for a while, or drops frames */
	double stall_seconds;
	u64 seed;

	unsigned int trials;
	u64 draws;
	double now, tokens[2];
	/* The device's own record of each trial, in the order in which they ran. */
	struct suffered {
		enum way way;
		double size, pps;
		double frames[HARMS];
		/* Those that bursts or blackouts took from each port. */
		double in_bursts[2];
	} *suffered;
};

/* One direction of the run in hand. */
struct passage {
	size_t from;
	double size, line, asked, workers, cores, bus, pps;
	bool received, duplex, mixed;
	double seconds, due, backlog,
		overflowed; /* @due is frames, and not whole */
	double sent, vanished, dropped, frames[HARMS], in_outages, longest_gap;
	bool dead_queue;
	struct interval last;
};

static struct simulation sim;

static inline double or_endless(double limit)
{
	return limit ?: INFINITY;
}

static inline double uniform(void)
{
	return ((double)(wr_random(sim.seed, sim.draws++) >> 11) + 0.5) /
	       0x1p53;
}

/* How many of @frames a chance of @share hits: Poisson's law, or Gauss's for many. */
static inline double draw(double frames, double share)
{
	double mean = frames * share, n = 0;

	if (share >= 1 || !mean)
		return share ? frames : 0;
	if (mean > 50)
		n = round(mean +
			  sqrt(-2 * mean * (1 - share) * log(uniform())) *
				  cos(2 * M_PI * uniform()));
	else
		for (double t = -log(uniform()); t < mean; t -= log(uniform()))
			n++;
	return fmin(fmax(n, 0), frames);
}

/* The time for which @f has been active, from the study's start until @t. */
static inline double active_until(const struct fault *f, double t)
{
	double period = or_endless(f->period);

	t = fmax(t - f->from, 0);
	return floor(t / period) * f->window +
	       fmin(fmod(t, period), or_endless(f->window));
}

static inline bool is_hot(const struct passage *p)
{
	return p->seconds >= or_endless(sim.way[p->from].heat_seconds);
}

static inline double exposed_share(const struct fault *f,
				   const struct passage *p, double seconds)
{
	if ((f->only_zeros && !p->mixed) || (f->only_duplex && !p->duplex) ||
	    (f->only_hot && !is_hot(p)) ||
	    (f->only_last_queue && p->workers < sim.cpus / 2))
		return 0;
	return (active_until(f, sim.now + seconds) - active_until(f, sim.now)) /
	       seconds / (f->only_zeros ? 4 : 1) /
	       (f->only_one_flow ? SIMULATED_FLOWS : 1) /
	       (f->only_last_queue ? p->workers : 1);
}

/* Returns the frames of @left that get past @f. */
static inline double suffer(struct passage *p, const struct fault *f,
			    double left, double seconds)
{
	struct suffered *record = &sim.suffered[sim.trials - 1];
	double exposed = floor(left * exposed_share(f, p, seconds) + uniform());
	double share = f->share * (f->per_bit ? 8 * wire_bytes(p->size) : 1);
	double hit = fmin(draw(exposed, share) * (f->burst ?: 1), left);

	p->frames[f->harm] += hit;
	record->frames[f->harm] += hit;
	p->longest_gap =
		fmax(p->longest_gap, f->share == 1 && !f->only_one_flow ?
					     hit :
					     fmin(hit, f->burst ?: 2));
	if (f->harm != HARM_DUPLICATE &&
	    (f->burst || (f->window && f->share == 1)))
		record->in_bursts[p->from] += hit;
	if (f->harm == HARM_LOSS && f->share == 1 &&
	    f->window >= OUTAGE_SECONDS && !f->only_zeros &&
	    !f->only_one_flow && !f->only_last_queue)
		p->in_outages += hit;
	if (f->only_last_queue && f->share == 1 && f->harm != HARM_DUPLICATE)
		p->dead_queue = true;
	return f->harm == HARM_DUPLICATE ? left : left - hit;
}

static inline double hop_pps(const struct passage *p)
{
	const struct simulated_way *w = &sim.way[p->from];
	u64 dice = wr_random(~sim.seed, (u64)(sim.now / SLICE_SECONDS / 5));

	if (is_hot(p) && w->heat_drops)
		return p->line * w->heat_share;
	return p->line * or_endless(w->hop_share) *
	       (1 + w->hop_wander * ((double)(dice >> 11) / 0x1p52 - 1));
}

/* Returns the frames of @frames that the hop takes, to forward at once or later. */
static inline double pass_hop(struct passage *p, double frames, double seconds)
{
	const struct simulated_way *w = &sim.way[p->from];
	double *tokens = &sim.tokens[p->from];
	double excess = p->backlog + frames - hop_pps(p) * seconds - *tokens;
	double over = floor(fmax(excess - w->hop_buffer, 0));

	*tokens = fmin(fmax(-excess, 0), w->hop_bucket);
	p->backlog = fmax(excess - over, 0);
	p->overflowed += over;
	return frames - over;
}

static inline void advance(struct passage *p, double seconds)
{
	const struct simulated_way *w = &sim.way[p->from];
	const struct fault steady[] = { { HARM_CRC, w->crc },
					{ HARM_CORRUPT, w->corrupt },
					{ HARM_LOSS, w->loss } };
	struct interval *last = &p->last;
	double stall = uniform() < sim.stalls * seconds ?
			       fmin(sim.stall_seconds * uniform(), seconds) :
			       0;
	bool of_sender = uniform() < 0.5;
	double pps = is_hot(p) && w->heat_share && !w->heat_drops ?
			     fmin(p->pps, p->line * w->heat_share) :
			     p->pps;
	double frames, left, dropped;

	p->due += pps * (seconds - of_sender * stall);
	frames = round(p->due) - p->sent;
	left = p->received ? pass_hop(p, frames, seconds) : 0;
	for (size_t i = 0; i < ARRAY_SIZE(steady); i++)
		left = suffer(p, &steady[i], left, seconds);
	for (size_t i = 0; i < ARRAY_SIZE(w->fault); i++)
		left = suffer(p, &w->fault[i], left, seconds);
	dropped = floor(
		fmax(left - p->line * or_endless(w->receiver_share) * seconds,
		     !of_sender * left * stall / seconds));
	p->dropped += dropped;
	p->vanished += frames - left + dropped;
	p->sent += frames;
	p->seconds += seconds;
	last->seconds += seconds;
	last->sent += frames;
	last->received += left - dropped;
	last->lost += frames - left + dropped;
}

/* Unless it is told otherwise, the planner trusts a core with 3 Mpps. */
static inline struct passage passage_of(const struct raw_job *job,
					const struct raw_direction *d)
{
	const struct traffic *t = d->stream;
	struct passage p = { d->from, t->sizes.part[0].first,
			     .received = !job->unreceived || sim.promiscuous,
			     .duplex = job->n > 1, .mixed = t->payload.mixed };

	p.line = wire_pps(sim.link_bps, p.size);
	p.bus = fmin(p.line * or_endless(sim.bus_share) / job->n,
		     or_endless(sim.card_pps));
	p.asked = t->rate.value * (t->rate.unit == RATE_PPS ? 1 : p.line / 100);
	p.workers =
		t->queues.n ?:
			fmin(ceil(p.asked / 3e6), (double)sim.cpus / job->n);
	p.cores = p.workers * or_endless(sim.core_pps) *
		  (1 - p.received * sim.receive_share);
	p.pps = fmin(fmin(p.asked, p.bus), p.cores) *
		(sim.trials == sim.stalled_trial ? 0.98 : 1);
	return p;
}

static inline void count_received(struct raw_port *port,
				  const struct passage *p)
{
	const struct simulated_way *w = &sim.way[p->from];
	double wait = p->backlog < 1 ? 0 : p->backlog / hop_pps(p);
	double got = p->sent - p->vanished, span = port->tx.seconds + wait;
	size_t live = port->workers.n - p->dead_queue;
	struct rx *rx = &port->rx;

	set_textf(&rx->dev, "eth%d", !p->from);
	rx->nic.rx_overruns = p->dropped;
	rx->nic.tx_pause = 0;
	rx->latency_ns.min = w->delay_ns;
	rx->latency_ns.p99 = w->delay_ns + 1e9 * wait;
	rx->duplicates = p->frames[HARM_DUPLICATE];
	rx->frames = got + rx->duplicates;
	rx->checked = w->unchecked ? 0 : rx->frames;
	rx->corrupt = p->frames[HARM_CORRUPT];
	rx->crc_errors = p->frames[HARM_CRC];
	rx->lost = w->uncounted ? NAN : p->vanished;
	if (p->in_outages) {
		struct outage *outage = array_add(&port->outages);

		outage->lost = p->in_outages;
		rx->lost_in_outages = p->in_outages;
		outage->seconds = p->in_outages / port->tx.pps;
	}
	rx->lost_percent = 100 * rx->lost / p->sent;
	rx->longest_gap = fmax(p->longest_gap, ceil(p->overflowed / (got + 1)));
	rx->queues = 1;
	rx->seconds = span;
	rx->pps = rx->frames / span;
	rx->line_percent = 100 * got / span / p->line;
	rx->delay_growth_percent =
		p->overflowed ? 0 : 100 * wait * hop_pps(p) / p->sent;
	rx->busiest_interrupt_seconds = p->dropped && w->receiver_share ? span :
									  0;
	for (size_t i = 0; i < port->workers.n; i++) {
		struct rx_stream *stream = array_add(&rx->streams);

		set_text(&stream->stamp, "wirerate");
		stream->id = (double)i;
		stream->frames = i < live ? ceil(got / (double)live) : 0;
		stream->lost = fmax(p->sent / p->workers - stream->frames, 0);
		stream->duplicates = i ? 0 : rx->duplicates;
	}
}

static inline void count_port(struct raw_port *port, const struct passage *p)
{
	struct raw_stream *stream = array_add(&port->streams);
	double seconds = p->seconds * (p->sent ? p->sent / p->due : 1) +
			 sim.release_seconds;
	double pps = p->sent / seconds;
	bool held = p->bus < fmin(p->asked, p->cores) ||
		    (is_hot(p) && p->due < 0.99 * p->pps * p->seconds);

	set_textf(&port->dev, "eth%zu", p->from);
	port->end = WIRERATE_END_TIME;
	port->direction = way_from(p->from);
	port->link_bps = sim.link_bps;
	port->tx.nic.rx_pause = 0;
	port->tx.frames = p->sent;
	port->tx.nic_frames = p->sent;
	port->tx.seconds = seconds;
	port->tx.pps = pps;
	port->tx.size_bytes = p->size;
	port->tx.wire_bps = sim.link_bps * pps / p->line;
	port->tx.line_percent = 100 * pps / p->line;
	stream->asked.pps = p->asked;
	stream->tx.seconds = seconds;
	stream->tx.size_bytes = p->size;
	stream->tx.wire_bps = port->tx.wire_bps;
	stream->tx.behind_seconds = seconds * (1 - pps / p->asked);
	for (int i = 0; i < p->workers; i++) {
		struct raw_worker *w = array_add(&port->workers);

		w->cpu = i;
		w->queue = i;
		w->stream = i;
		w->receiving_percent = 0;
		w->frames = p->sent / p->workers;
		w->idle_percent = 100 - 100 * pps / p->cores;
		w->blocked_percent = held ? 90 : 0;
		if (sim.stalls && !held) {
			w->absent_percent = 100 * (1 - pps / p->pps);
			w->starved_percent = w->absent_percent;
		}
	}
	if (p->received)
		count_received(port, p);
	*array_add(&port->intervals) = p->last;
}

static inline void count_run(struct run *run, const struct raw_job *job,
			     const struct passage *both)
{
	for (unsigned int i = 0; i < job->n; i++) {
		struct raw_port *port = array_add(&run->ports);

		count_port(port, &both[i]);
		if (job->direction[i].stream->count)
			port->streams.item[0]->asked.frames = both[i].sent;
	}
}

/* Runs for @seconds, which are one interval. */
static inline void run_interval(struct passage *both, unsigned int n,
				double seconds)
{
	int slices = (int)ceil(seconds / SLICE_SECONDS);

	for (struct passage *p = both; p < both + n; p++)
		p->last = (struct interval){ interval_type,
					     .latency_ns = UNKNOWN(latency) };
	for (int i = 0; i < slices; i++) {
		for (struct passage *p = both; p < both + n; p++)
			advance(p, seconds / slices);
		sim.now += seconds / slices;
	}
}

static inline bool has_enough(const struct raw_job *job,
			      const struct passage *both)
{
	DEFINE_LOCAL(run, so_far);

	if (!job->is_enough)
		return false;
	count_run(&so_far, job, both);
	return job->is_enough(&so_far, job->arg);
}

static inline int simulate(struct study *study, struct run *run)
{
	const struct raw_job *job = &study->job;
	double count = (double)job->direction->stream->count, left;
	struct passage both[2];

	assert_int_equal(raw_check(job), 0);
	sim.suffered = must(reallocarray(sim.suffered, ++sim.trials,
					 sizeof(*sim.suffered)));
	sim.now += BETWEEN_TRIALS_SECONDS;
	for (unsigned int i = 0; i < job->n; i++) {
		both[i] = passage_of(job, &job->direction[i]);
		/* The bucket fills between trials. */
		sim.tokens[both[i].from] = sim.way[both[i].from].hop_bucket;
	}
	sim.suffered[sim.trials - 1] =
		(struct suffered){ run->direction, both->size };
	left = count ? count / both->pps : (double)job->time_ns / NSEC_PER_SEC;
	do {
		run_interval(both, job->n, fmin(left, 1));
	} while (--left > 0 && !has_enough(job, both));
	count_run(run, job, both);
	sim.suffered[sim.trials - 1].pps =
		fmax(both->due / both->seconds,
		     both[job->n - 1].due / both->seconds);
	return 0;
}

static inline void ignore_note(const char *fmt, ...)
{
}

static inline void ignore_progress(const void *record, double done)
{
}

/* Readies @r for a validation of @s. The caller frees the result. */
static inline struct result *simulation_open(struct rfc2544 *r,
					     const struct simulation *s,
					     const struct validate_options *v)
{
	static const struct observer observer = { .note = ignore_note,
						  .progress = ignore_progress };
	struct result *result = parse(
		result, "{'command':'validate','dev':'eth0','to':'eth1'}");

	free(sim.suffered);
	sim = *s;
	sim.link_bps = sim.link_bps ?: 100e6;
	sim.cpus = sim.cpus ?: 8;
	result->validate.link_bps = sim.link_bps;
	*r = (struct rfc2544){
		.study = { .link.bps = sim.link_bps,
			   .asker = FOR_VALIDATE,
			   .observer = &observer,
			   .run = simulate,
			   .shortest = 64,
			   .longest = 1518,
			   .one_way = v->link.one_way,
			   .log = &result->validate.log,
			   .whole = &result->run },
		.result = &result->validate,
	};
	for (enum side side = NEAR; side <= FAR; side++) {
		struct endpoint *end = &r->study.link.end[side];

		snprintf(end->at.dev, sizeof(end->at.dev), "eth%d", side);
		host_open("", NULL, &end->host);
		end->port = UNKNOWN(port_info);
		end->port.port = side;
		end->port.mac = 0x020000000010 + side;
		end->port.cpus = sim.cpus;
		end->port.tx_queues = SIMULATED_QUEUES;
		end->port.adapter = true;
	}
	rfc2544_set_method(r, v);
	/* These would be spent on the wall clock. */
	r->study.rest_ns = 0;
	r->burst_rest_ns = 0;
	return result;
}

/* Validates @s at @sizes, and sets the outcome and any error's message. */
static inline struct result *simulate_validate(const struct simulation *s,
					       const char *sizes,
					       const struct validate_options *v)
{
	static struct rfc2544 r;
	struct result *result = simulation_open(&r, s, v);

	assert_int_equal(parse_sizes(sizes, &r.study.sizes), 0);
	assert_int_equal(rfc2544_run(&r, v), 0);
	judge_validate(&result->validate, &result->run.verdict);
	if (judge_outcome(result, v->marks, 1, 0))
		set_text(&result->error.message, error_message());
	return result;
}

#endif
