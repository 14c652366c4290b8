// SPDX-License-Identifier: GPL-2.0
#include <wirerate/drivers.h>

#include "base/wire.h"
#include "raw/agent/agent.h"
#include "sys/xdp.h"

/* Slots beyond the ring, so that the pool is never what runs out. */
#define SPARE_SLOTS 256
/* How much of the line the direct engine's ring holds, and its bounds. */
#define DIRECT_SECONDS 500e-6
#define DIRECT_LEAST_SLOTS 64
#define DIRECT_MOST_SLOTS 1024
/* Bounds on catching up: a burst that fits a small switch, and a usual timer delay. */
#define SMOOTH_BYTES 65536
#define SMOOTH_NS NSEC_PER_MSEC
/* Senders that are this far apart meet in no queue. */
#define PHASE_MOST_NS NSEC_PER_MSEC
/* Under CoDel's target of 5 ms, and under the usual queue of 1,000 frames. */
#define STACKED_SECONDS 3e-3
#define STACKED_LEAST_SLOTS 8
#define STACKED_MOST_SLOTS 768

/*
 * What one CPU is trusted to send, to choose a number of workers. They are set
 * low: a spare worker costs little, and a missing one the line rate.
 */
static const double cpu_pps[] = {
	[WIRERATE_ENGINE_POOL] = 3e6,	 [WIRERATE_ENGINE_COPY] = 1e6,
	[WIRERATE_ENGINE_QDISC] = 5e5,	 [WIRERATE_ENGINE_INJECT] = 1e6,
	[WIRERATE_ENGINE_OFFLOAD] = 3e7, [WIRERATE_ENGINE_XDP] = 5e6,
	[WIRERATE_ENGINE_DIRECT] = 2e7,
};

/* Predicts the engine that "auto" will choose. The module may still fall back to copy. */
static int likely_engine(int engine, const struct port *port)
{
	static const char *const pool_drivers[] = { WR_POOL_DRIVERS };

	if (engine != WIRERATE_ENGINE_AUTO)
		return engine;
	for (size_t i = 0; i < ARRAY_SIZE(pool_drivers); i++)
		if (!strcmp(port->driver, pool_drivers[i]))
			return WIRERATE_ENGINE_POOL;
	return WIRERATE_ENGINE_COPY;
}

static int find_addresses(struct traffic *t, const struct port *port,
			  struct module *module)
{
	struct ip dst =
		ip_from(t->range[VARY_DST].first, t->range[VARY_DST].len);
	u64 mac = 0;
	int err;

	if (t->pcap)
		return 0;
	if (!t->range[VARY_SRC_MAC].len)
		t->range[VARY_SRC_MAC] = mac_range(port->mac);
	if (traffic_given(t, "dst-mac"))
		return 0;
	if (t->engine == WIRERATE_ENGINE_INJECT) {
		t->range[VARY_DST_MAC] = mac_range(port->mac);
		return 0;
	}

	/* Asking the network takes privilege, and is no use without the module. */
	err = module_open(module, true);
	if (!err && !traffic_has_groups(t)) {
		err = port_next_hop(port, dst, &mac);
		t->range[VARY_DST_MAC] = mac_range(mac);
	}
	if (!err && !t->range[VARY_SRC].len) {
		struct ip src = port_source(port, dst);

		t->range[VARY_SRC] = range_of(src.bytes, src.len);
	}
	return err;
}

static double mean_size(const struct frameset *frameset)
{
	return ratio((double)frameset->nr_bytes, (double)frameset->nr_frames) +
	       WR_FCS_LEN;
}

/* In the module's unit for a rate of this kind. @per_bit is the wire that a bit takes. */
static u64 in_units(const struct rate *rate, double link_bps, double per_bit)
{
	if (rate->unit == RATE_PERCENT)
		return (u64)fmax(round(rate->value * link_bps / 100), 1);
	return (u64)round(rate->value *
			  (rate->unit == RATE_PPS ? 1000 : per_bit));
}

static int set_pace(struct module_sender *config, const struct traffic *t,
		    const char *dev, double link_bps)
{
	u64 *rate = t->rate.unit == RATE_PPS ? &config->millipps : &config->bps;
	double size = mean_size(&config->frameset);
	double per_bit = t->frame_bits ? wire_bytes(size) / size : 1;

	if (isnan(link_bps) &&
	    (t->rate.unit == RATE_PERCENT || t->ramp.unit == RATE_PERCENT))
		return refuse(
			"%s does not know its speed, so a rate of %g%% means nothing; give frames or bits a second, or --link",
			dev,
			t->rate.unit == RATE_PERCENT ? t->rate.value :
						       t->ramp.value);
	if (t->rate.unit != RATE_MAX)
		*rate = in_units(&t->rate, link_bps, per_bit);
	if (t->ramp.unit != RATE_MAX)
		config->final_rate = in_units(&t->ramp, link_bps, per_bit);
	config->count = t->count ?: t->loops * config->frameset.nr_frames;
	config->timing = t->timing;
	config->burst = t->burst;
	return 0;
}

/* Frames a second at @rate, which is in the sender's unit; NAN if unpaced. */
static double frame_rate(const struct module_sender *c, double rate)
{
	if (c->millipps)
		return rate / 1000;
	return c->bps ? wire_pps(rate, mean_size(&c->frameset)) : NAN;
}

/* How much delay a sender may make up, so that the burst overflows no buffer. */
static u64 smooth_catch_up_ns(const struct module_sender *c)
{
	double pps = frame_rate(c, (double)(c->millipps + c->bps));
	double ns = NSEC_PER_SEC * SMOOTH_BYTES /
		    (pps * wire_bytes(mean_size(&c->frameset)));

	/* The module's own bound is 100 ms. */
	return ns < 100 * NSEC_PER_MSEC ? (u64)fmax(ns, SMOOTH_NS) : 0;
}

/*
 * The direct engine has a ring of its own, with no byte queue limit but this.
 * It must outlast an interrupt, and yet be soon empty when the run is stopped.
 * A stacked device never says that it is full, and lets a qdisc under it drop.
 */
static u32 slots_for(const struct module_sender *c, const struct port *port)
{
	double pps = wire_pps(port->link_bps, mean_size(&c->frameset));

	if (c->engine == WIRERATE_ENGINE_DIRECT)
		return (u32)fmax(fmin(pps * DIRECT_SECONDS, DIRECT_MOST_SLOTS),
				 DIRECT_LEAST_SLOTS);
	if (port->stacked || !*port->bus_id)
		return (u32)fmax(fmin(pps * STACKED_SECONDS / c->nr_workers,
				      STACKED_MOST_SLOTS),
				 STACKED_LEAST_SLOTS);
	return port->tx_ring ?
		       MIN(port->tx_ring + SPARE_SLOTS, WIRERATE_MAX_SLOTS) :
		       0;
}

static int place(struct sender *s, const struct traffic *t,
		 struct cpu_use *cpu_use, double link_bps)
{
	struct module_sender *c = &s->config;
	double line = wire_pps(link_bps, mean_size(&c->frameset));
	u64 peak = MAX(c->millipps + c->bps, c->final_rate);
	bool recorded = t->timing == WIRERATE_TIMING_RECORDED;
	struct demand demand = {
		.port = &s->port,
		.cpus = &t->cpus,
		.queues = &t->queues,
		.ports = MAX(s->request.ports, 1),
		.index = s->request.index,
		.cpus_needed = (peak ? frame_rate(c, (double)peak) : line) /
			       cpu_pps[likely_engine(t->engine, &s->port)],
		.max_workers = s->request.max_workers,
		.unpaced = !peak,
		.single = isnan(line) && !peak,
	};
	int err;

	/* Several workers would break up the order or the gaps. */
	demand.single |= t->pcap || t->burst > 1 || c->layout.pktgen ||
			 t->engine == WIRERATE_ENGINE_INJECT;
	err = place_workers(&demand, cpu_use, c);
	if (!err && recorded && c->nr_workers > 1)
		return refuse("--timing recorded takes one CPU and one queue");
	return err;
}

/* The duration of a replay with recorded gaps, without the gap after the last frame. */
static double recorded_seconds(const struct module_sender *c)
{
	const struct frameset *frameset = &c->frameset;
	double ns = 0;

	if (c->timing != WIRERATE_TIMING_RECORDED || !c->count)
		return NAN;
	for (size_t i = 0; i < frameset->nr_frames; i++) {
		u64 times = (c->count - 1 + frameset->nr_frames - 1 - i) /
			    frameset->nr_frames;

		ns += (double)times * (double)frameset->frames[i].gap_ns;
	}
	return ns / NSEC_PER_SEC;
}

static void describe(const struct module_sender *c, struct sender_reply *reply)
{
	double rate = (double)(c->millipps + c->bps);
	struct asked *asked = &reply->asked;

	if (c->final_rate)
		rate = (rate + (double)c->final_rate) / 2;
	reply->workers = c->nr_workers;
	asked->pps = frame_rate(c, rate);
	asked->wire_bps = c->bps ? rate : NAN;
	asked->frames = c->count ? (double)c->count : NAN;
	asked->seconds = recorded_seconds(c);
	asked->timing = c->final_rate ? TIMING_RAMP : (int)c->timing;
}

int sender_plan(struct sender *s, const struct sender_request *request,
		struct cpu_use *cpu_use, struct module *module,
		struct sender_reply *reply)
{
	double link_bps = request->link_bps;
	struct module_sender *c = &s->config;
	const struct port *port = &s->port;
	struct traffic t;
	int err;

	if (!(link_bps >= 1 && link_bps <= 1e12))
		link_bps = port->link_bps;
	/* The traffic points into the request's text. */
	record_copy(&s->request, request);
	if (traffic_from_options(&s->traffic, &s->request.spec) ||
	    traffic_check_destination(&s->traffic))
		return ERR_REFUSED;
	t = s->traffic;
	err = find_addresses(&t, port, module);
	if (err)
		return err;

	c->ifindex = port->ifindex;
	c->stream = request->stream % WR_STREAM_IDS;
	c->engine = t.engine;
	c->seed = t.seed;
	c->flow_length = t.flow_length;
	err = t.pcap ? frames_replay(&t, s) :
		       frames_build(&t, port->name, port->mtu, c);
	if (err)
		return err;
	if (set_pace(c, &t, port->name, link_bps) ||
	    place(s, &t, cpu_use, link_bps))
		return ERR_REFUSED;
	c->slots = slots_for(c, port);
	if (request->smooth)
		c->catch_up_ns = smooth_catch_up_ns(c);
	describe(c, reply);
	if (request->phase < 1 && request->phase > 0 && known(reply->asked.pps))
		c->delay_ns =
			(u32)(request->phase *
			      fmin(NSEC_PER_SEC * (double)MAX(t.burst, 1) /
					   reply->asked.pps,
				   PHASE_MOST_NS));
	return 0;
}

void sender_free(struct sender *s)
{
	frameset_free(&s->config.frameset);
	frameset_free(&s->capture.frameset);
	record_clear(&s->request);
	free(s);
}

int sender_attach(const struct sender *s)
{
	if (s->config.engine != WIRERATE_ENGINE_XDP)
		return 0;
	return error_prefix(xdp_attach(&s->port, false), "--engine xdp");
}

int sender_add(struct sender *s, struct module *module)
{
	const char *engine = engine_names[s->config.engine];
	const struct port *port = &s->port;
	int err = module_sender_add(module, &s->config);

	frameset_free(&s->config.frameset);
	switch (-err) {
	case EBUSY:
		return lock_refusal(port);
	case EPROTONOSUPPORT:
		return refuse(
			"--engine offload: %s cannot segment these frames; UDP needs tx-udp-segmentation in 'ethtool -k', which the 82598 and e1000 lack, and --proto tcp needs TSO",
			port->name);
	case EXFULL:
		return refuse(
			"--engine direct on %s: %s. Each worker needs one of its %u queues, of which the driver has %u, and under XDP one more for each CPU. Use fewer workers or streams, give the driver fewer with 'ethtool -L %s combined N', turn off XDP, SR-IOV and DCB, or try --engine auto",
			port->name, error_message(), port_hardware_queues(port),
			port->tx_queues, port->name);
	case EOPNOTSUPP:
	case EMSGSIZE:
		return refuse(
			"--engine %s on %s (driver %s): %s; try --engine auto",
			engine, port->name,
			*port->driver ? port->driver : "unknown",
			error_message());
	default:
		return error_prefix(err, "%s", port->name);
	}
}
