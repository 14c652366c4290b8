// SPDX-License-Identifier: GPL-2.0
/* Frames that the receiver did not count, and that the path did not lose either. */
#include "base/wire.h"
#include "raw/client/plan.h"

/* The least that a tunnel adds, as GRE does, allowing for an FCS. */
#define WRAPPING_BYTES 8
/* A host's own ARP and the like, during a run. */
#define CHATTER_FRAMES 10
/* How near to the truth a loss must be known. */
#define DOUBT_SHARE 0.01

static void set_lost(struct rx_counts *rx, double lost, double sent)
{
	rx->lost = lost;
	rx->lost_percent = 100 * ratio(lost, sent);
}

/* Sets the port's loss. Each stream's is then unknown, unless nothing was lost. */
static void set_path_loss(struct raw_port *port, double lost)
{
	double each = lost == 0 ? 0 : NAN;

	set_lost(&port->rx.counts, lost, port->tx.frames);
	for_each(stream, port->streams)
		if (known(stream->rx.lost))
			set_lost(&stream->rx.counts, each, stream->tx.frames);
	for_each(stream, port->rx.streams)
		if (known(stream->lost))
			set_lost(&stream->counts,
				 port->workers.n == 1 ? lost : each,
				 port->tx.frames);
}

static void keep_share(struct tx *tx, double share)
{
	tx->frames = round(tx->frames * share);
	tx->bytes = round(tx->bytes * share);
	tx->pps *= share;
	tx->wire_bps *= share;
	tx->line_percent *= share;
}

/* Of several streams, only the receiver can say whose frames were dropped. */
static void discount_streams(struct raw_port *port, double share, double lost)
{
	for_each(stream, port->streams) {
		struct tx *tx = &stream->tx;
		double own = port->streams.n == 1 ? share : NAN;

		if (port->streams.n > 1 && lost == 0)
			own = 1 - ratio(stream->rx.lost, tx->frames);
		if (known(own))
			keep_share(tx, own);
		tx->behind_seconds +=
			tx->seconds * (1 - (known(own) ? own : share));
	}
}

/*
 * A qdisc may take a frame and drop it later, and a bridge never tells of a drop.
 * The qdiscs count other traffic with ours. So at least those of ours were
 * dropped that cannot be among the frames that left, and at most as many as
 * were dropped without our being told.
 */
static void discount_own_drops(struct raw_port *port)
{
	struct tx *tx = &port->tx;
	double sent = tx->frames, missing = port->rx.lost;
	double least = fmax(sent - tx->held - tx->nic.passed_frames, 0);
	double most, dropped, lost;

	/* More arrived than seem to have left: a qdisc was replaced meanwhile. */
	if (least > missing)
		least = 0;
	most = fmax(tx->nic.qdisc_drops - tx->dropped, least);
	dropped = known(missing) ? fmin(most, missing) : least;
	if (!(dropped > 0))
		return;
	lost = missing - dropped;
	if (missing != most && dropped - least > DOUBT_SHARE * lost)
		lost = NAN;
	tx->host_dropped = dropped;
	keep_share(tx, 1 - dropped / sent);
	discount_streams(port, 1 - dropped / sent, lost);
	if (known(missing))
		set_path_loss(port, lost);
}

/* Detects a tunnel: none of ours arrived, but as many other frames did, each longer. */
static void notice_wrapping(struct raw_port *port)
{
	struct rx *rx = &port->rx;
	double sent = port->tx.frames;
	double size = ratio(rx->nic.rx_bytes, rx->nic.rx_frames);

	if (rx->frames != 0 || !(sent >= CHATTER_FRAMES) ||
	    !(fabs(rx->other - sent) <= sent / 10 + CHATTER_FRAMES) ||
	    !(rx->other > sent / 2) ||
	    !(size >= port->tx.size_bytes + WRAPPING_BYTES))
		return;
	rx->wrapped = true;
	set_path_loss(port, NAN);
}

void loss_settle(struct raw_port *port)
{
	/* The other engines go to an adapter's driver, past every qdisc. */
	if (port->engine == WIRERATE_ENGINE_QDISC ||
	    (port->engine == WIRERATE_ENGINE_COPY && port->tx.nic.stacked))
		discount_own_drops(port);
	notice_wrapping(port);
}
