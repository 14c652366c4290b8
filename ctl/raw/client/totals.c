// SPDX-License-Identifier: GPL-2.0
/* The sums for each port, where directions share a sender or a receiver. */
#include "base/wire.h"
#include "raw/client/plan.h"

static struct port_total *total_of(struct run *run, const char *host,
				   const char *dev)
{
	struct port_total *found;

	for_each(total, run->totals)
		if (text_is(total->dev, dev) &&
		    text_is(total->host ?: "", host ?: ""))
			return total;
	found = array_add(&run->totals);
	set_text(&found->dev, dev);
	set_text(&found->host, host);
	return found;
}

static void set_sum(struct sent_sum *sum, double frames, double bytes,
		    double seconds)
{
	sum->frames = frames;
	sum->bytes = bytes;
	sum->seconds = seconds;
	sum->pps = ratio(frames, seconds);
	sum->wire_bps = ratio(wire_bits(frames, bytes), seconds);
}

static void add(struct sent_sum *sum, double frames, double bytes, double pps)
{
	if (!sum->terms++)
		set_sum(sum, 0, 0, 0);
	set_sum(sum, sum->frames + frames, sum->bytes + bytes,
		fmax(sum->seconds, ratio(frames, pps)));
}

static void set_beside(struct sent_sum *beside, const struct sent_sum *all,
		       double frames, double bytes)
{
	if (all->terms > 1)
		set_sum(beside, all->frames - frames, all->bytes - bytes,
			all->seconds);
}

void totals_of_ports(struct run *run)
{
	bool shared = false;

	array_clear(&run->totals);
	for_each(port, run->ports) {
		struct port_total *from = total_of(run, port->host, port->dev),
				  *to;
		const struct rx *rx = &port->rx;

		from->tx_lost = (from->tx.terms ? from->tx_lost : 0) + rx->lost;
		if (!port->tx.repeated)
			add(&from->tx, port->tx.frames, port->tx.bytes,
			    port->tx.pps);
		shared |= port->tx.repeated || from->tx.terms > 1;
		if (!rx->dev)
			continue;
		to = total_of(run, rx->host, rx->dev);
		to->rx_lost = (to->rx.terms ? to->rx_lost : 0) + rx->lost;
		add(&to->rx, rx->frames, rx->bytes, rx->pps);
		shared |= to->rx.terms > 1;
	}
	for_each(port, run->ports) {
		struct tx *tx = &port->tx;
		struct rx *rx = &port->rx;

		set_beside(&tx->beside,
			   &total_of(run, port->host, port->dev)->tx,
			   tx->frames, tx->bytes);
		if (rx->dev)
			set_beside(&rx->beside,
				   &total_of(run, rx->host, rx->dev)->rx,
				   rx->frames, rx->bytes);
	}
	if (!shared)
		array_clear(&run->totals);
}
