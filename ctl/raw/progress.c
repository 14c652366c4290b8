// SPDX-License-Identifier: GPL-2.0
#include "base/wire.h"
#include "raw/plan.h"

static void set_gain(struct raw_gain *gain, double frames, double bytes,
		     double seconds, double link_bps)
{
	gain->frames = frames;
	gain->bytes = bytes;
	gain->pps = ratio(frames, seconds);
	gain->wire_bps = ratio(wire_bits(frames, bytes), seconds);
	gain->line_percent = 100 * ratio(gain->wire_bps, link_bps);
}

void progress_between(struct raw_progress *progress, const struct run *before,
		      const struct run *now)
{
	double seconds = progress->end_seconds - progress->start_seconds;

	for_each(is, now->ports) {
		const struct raw_port *was =
			array_at(before->ports, index_of(is, now->ports));
		struct port_progress *port = array_add(&progress->ports);

		set_text(&port->dev, is->dev);
		set_gain(&port->tx, is->tx.frames - or_zero(was->tx.frames),
			 is->tx.bytes - or_zero(was->tx.bytes), seconds,
			 is->link_bps);
		set_gain(&port->rx, is->rx.frames - or_zero(was->rx.frames),
			 is->rx.bytes - or_zero(was->rx.bytes), seconds,
			 is->link_bps);
	}
}

double progress_by_count(const struct run *now)
{
	double least = NAN;

	for_each(port, now->ports) {
		for_each(stream, port->streams) {
			if (!known(stream->asked.frames))
				return NAN;
			least = fmin(least,
				     stream->tx.frames / stream->asked.frames);
		}
	}
	return least;
}
