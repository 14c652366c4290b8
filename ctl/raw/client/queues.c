// SPDX-License-Identifier: GPL-2.0
/*
 * Shares out each port's queues and each host's CPUs, before any port is reset.
 * The driver has its transmit queues, XDP adds a ring for each possible CPU, and
 * the direct engine needs one that is left over for each worker.
 */
#include <wirerate/drivers.h>

#include "base/format.h"
#include "base/wire.h"
#include "raw/raw.h"

/* What one CPU is trusted to receive. They are set low, as for the senders. */
#define HANDLER_PPS 1e6
#define XDP_PPS 4e6
/* So few frames fit in one queue's ring and the adapter's buffer. */
#define BURST_FRAMES 4096

/* What a whole job asks of one port. */
struct port_demand {
	unsigned int spare_queues; /* the least that will do */
	bool xdp_engine, receives;
};

static struct port_demand demand_on(const struct raw_job *job,
				    const struct endpoint *end)
{
	struct port_demand demand = {};

	for_each_raw_direction(d, job) {
		demand.receives |= same_port(end, &d->link->end[!d->from]);
		if (d->repeats || !same_port(end, &d->link->end[d->from]))
			continue;
		for (const struct traffic *t = d->stream;
		     t < d->stream + d->nr_streams; t++) {
			demand.xdp_engine |= t->engine == WIRERATE_ENGINE_XDP;
			if (t->engine == WIRERATE_ENGINE_DIRECT)
				demand.spare_queues +=
					MAX(t->cpus.n, t->queues.n) ?: 1;
		}
	}
	return demand;
}

static double unused_queues(const struct port_info *port, bool xdp)
{
	return port->hardware_queues - port->tx_queues -
	       (xdp || port->has_xdp ? port->xdp_rings : 0);
}

double raw_spare_queues(const struct endpoint *end)
{
	double unused = unused_queues(&end->port, end->xdp);

	return end->port.regrouped || unused < 0 ? 0 : unused;
}

static int check_engines(const struct port_info *port,
			 const struct port_demand *demand)
{
	double unused = unused_queues(port, false);

	if (demand->xdp_engine && !text_is(port->driver, "ixgbe"))
		return refuse(
			"--engine xdp needs the ixgbe driver, and %s has %s; try --engine auto",
			port->dev, port->driver ?: "another");
	if (!demand->spare_queues)
		return 0;
	if (port->hardware_queues == 0)
		return refuse(
			"--engine direct needs an Intel 82598, 82599, X540 or X550 under the ixgbe driver, and %s (driver %s) is none of those; try --engine auto",
			port->dev, text_of(port->driver));
	if (port->regrouped)
		return refuse(
			"--engine direct: the queues of %s are laid out for SR-IOV or DCB; turn those off, or try --engine auto",
			port->dev);
	if (unused < demand->spare_queues)
		return refuse(
			"--engine direct: %s has no spare transmit queue for each of %u workers. Of its %.0f, the driver has %.0f%s. Use fewer workers or streams, give the driver fewer with 'ethtool -L %s combined N', or try --engine auto",
			port->dev, demand->spare_queues, port->hardware_queues,
			port->hardware_queues - unused,
			port->has_xdp ? " with the rings of an XDP program" :
					"",
			word_of(port->dev).s);
	return 0;
}

/*
 * ixgbe does not ask whether the 82598 has the rings that it sets up for XDP.
 * Those beyond the chip's overwrite other registers, and the port stops receiving.
 */
static int check_xdp(const struct port_info *port, unsigned int spare_queues)
{
	double unused = unused_queues(port, true);

	if (unused < 0 && port->hardware_queues == WR_82598_QUEUES)
		error_set("%s has too few transmit queues for XDP", port->dev);
	else if (spare_queues && unused < spare_queues)
		error_set(
			"XDP would take the queues of %s that --engine direct needs",
			port->dev);
	else
		return 0;
	return refuse(
		"%s: of its %.0f the driver has %.0f, and XDP would add %.0f, for the host's possible CPUs; 'ethtool -L' lowers the first, and booting with nr_cpus= the second",
		error_message(), port->hardware_queues, port->tx_queues,
		port->xdp_rings);
}

static int check_direct_recv(const struct raw_job *job,
			     const struct port_info *port, bool xdp_engine)
{
	if (job->xdp_recv || job->keep_going)
		return refuse(
			"--direct-recv cannot go with --%s; leave one out",
			job->xdp_recv ? "xdp-recv" : "keep-going");
	if (!port->can_steer)
		return refuse(
			"--direct-recv needs an Intel 82598 or 82599 under the ixgbe driver, and %s (driver %s) is neither; try --xdp-recv",
			port->dev, text_of(port->driver));
	if (xdp_engine || port->has_xdp)
		return refuse(
			"--direct-recv would bypass the XDP program of %s; %s",
			port->dev,
			xdp_engine ?
				"try --engine direct" :
				TEXTF("leave it out, or remove that with 'ip link set %s xdp off'",
				      word_of(port->dev).s));
	return 0;
}

static int plan_port(const struct raw_job *job, struct endpoint *end)
{
	struct port_demand demand = demand_on(job, end);
	enum xdp_recv counts = demand.receives ? job->xdp_recv : XDP_RECV_OFF;
	int err = check_engines(&end->port, &demand);

	if (!err && demand.receives && job->direct_recv)
		err = check_direct_recv(job, &end->port, demand.xdp_engine);
	if (err || !(counts || demand.xdp_engine))
		return err;
	err = check_xdp(&end->port, demand.spare_queues);
	end->xdp = !err;
	if (demand.xdp_engine || counts == XDP_RECV_ON)
		return error_prefix(err, "%s",
				    demand.xdp_engine ? "--engine xdp" :
							"--xdp-recv");
	if (err)
		set_textf(&end->no_xdp, "counting without XDP: %s",
			  error_message());
	return 0;
}

int raw_plan_queues(const struct raw_job *job)
{
	for_each_raw_direction(d, job)
		for (enum side side = NEAR; side <= FAR; side++)
			if (link_has(d->link, side) &&
			    plan_port(job, &d->link->end[side]))
				return ERR_REFUSED;
	return 0;
}

unsigned int raw_max_workers(const struct raw_job *job,
			     const struct raw_direction *d)
{
	const struct endpoint *from = &d->link->end[d->from];
	const struct endpoint *to = &d->link->end[!d->from];
	double senders = 0, streams = 0,
	       most = (double)WIRERATE_MAX_STREAMS / job->n;
	bool receives = false;

	for_each_raw_direction(other, job) {
		const struct endpoint *end = other->link->end;

		senders += end[other->from].host == from->host &&
			   !other->repeats;
		receives |= end[!other->from].host == from->host;
		if (same_port(&end[!other->from], to))
			streams += other->nr_streams;
	}
	most = fmin(most, from->port.tx_queues);
	/* Receiving a frame costs at least as much as sending it. */
	if (!job->all_queues)
		most = fmin(most,
			    from->port.cpus / senders /
				    (receives && !job->unreceived ? 2 : 1));
	if (streams)
		most = fmin(most, (WIRERATE_MAX_TRACKS - SPARE_TRACKS) /
					  (TRACKS_EACH * to->port.rss_queues *
					   streams));
	if (demand_on(job, from).spare_queues)
		most = fmin(most, raw_spare_queues(from) /
					  demand_on(job, from).spare_queues);
	return (unsigned int)fmax(most, 1);
}

/* An unpaced stream has the line's rate. */
static double rate_pps(const struct rate *rate, double link_bps, double size)
{
	double line = wire_pps(link_bps, size);

	if (rate->unit == RATE_MAX)
		return line;
	if (rate->unit == RATE_PERCENT)
		return line * rate->value / 100;
	return rate->unit == RATE_PPS ? rate->value :
					wire_pps(rate->value, size);
}

bool raw_needs_sources(const struct raw_direction *d, struct traffic t)
{
	const struct endpoint *to = &d->link->end[!d->from];
	double size, pps;

	if (!(to->port.rss_queues > 1) || traffic_given(&t, "src") ||
	    traffic_settle(&t) || range_varies(&t.range[VARY_DST]) ||
	    t.random >> VARY_SRC & 1 || t.identical || t.pcap ||
	    t.engine == WIRERATE_ENGINE_OFFLOAD ||
	    t.engine == WIRERATE_ENGINE_INJECT ||
	    (t.count && t.count <= BURST_FRAMES))
		return false;
	size = t.sizes.mtu ? to->port.mtu :
			     fmax(sizes_mean(&t.sizes), FRAME_MIN);
	pps = rate_pps(&t.rate, d->link->bps, size);
	if (t.ramp.unit != RATE_MAX)
		pps = fmax(pps, rate_pps(&t.ramp, d->link->bps, size));
	if (t.rate.unit != RATE_MAX)
		pps *= MAX(t.shares, 1);
	return pps * d->nr_streams > (to->xdp ? XDP_PPS : HANDLER_PPS);
}
