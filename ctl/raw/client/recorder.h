/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps one direction's timeline, from its running totals. A frame is lost once
 * a later one has arrived. While none does, those that are overdue are shown as
 * lost, but booked only when it is known how the outage ended.
 */
#ifndef WR_RAW_RECORDER_H
#define WR_RAW_RECORDER_H

#include "raw/timeline.h"

struct recorder {
	struct timeline timeline;
	struct interval total; /* of its intervals */
	double wait_seconds; /* after which a frame is overdue */
	double lost, shown; /* with those; and the most that this has been */
	/* Outages that the sending and the receiving host could only count. */
	double forgotten[2];
	size_t nr_streams;
	struct recorder_stream *stream; /* one for each worker */
};

void recorder_init(struct recorder *l, u64 wait_ns);
void recorder_free(struct recorder *l);

/* Takes the outages that have ended from one poll, whose times are since the start. */
void recorder_add_gaps(struct recorder *l, const struct gap_array *gaps,
		       bool receiver, double end);

/*
 * Adds the interval that ends at @now, and returns it as a live view should have
 * it. @port has the totals, and @snapshot what the receiver says, if there is one.
 */
struct interval recorder_add(struct recorder *l, const struct raw_port *port,
			     const struct snapshot *snapshot, double now);

/*
 * Gives @port the timeline as it would be if the run ended now. Unless it has,
 * which is @final, the port's own loss is replaced by what is certain.
 */
void recorder_export(const struct recorder *l, struct raw_port *port,
		     const struct gap_array *ongoing, bool final);

#endif
