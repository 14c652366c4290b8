/* SPDX-License-Identifier: GPL-2.0 */
/* When things happened in a run of raw frames, and what a load does to latency. */

/* It owns no memory, so it may be assigned. */
RECORD(interval)
	EXACT(unix_ns, "When it began, on the wall clock")
	NUMBER(seconds, "Its length, which is more where several were merged")
	WHOLE(sent, "Frames that the driver accepted")
	WHOLE(unsent, "With --keep-going, frames that fell due with no carrier", OMIT)
	WHOLE(received, "Frames that arrived intact")
	WHOLE(lost, "Frames known not to have; none that may be on their way")
	WHOLE(corrupt, "Frames that arrived corrupt")
	WHOLE(crc_errors, "Frames that the adapter dropped for a bad CRC")
	PART(latency_ns, latency, "One host only; where several were merged, the worst percentiles")
	MEMBER(double from) /* in seconds since the start */
	MEMBER(bool silent) /* frames may yet turn out to have been lost in it */
END_RECORD

RECORD(outage)
	EXACT(start_unix_ns, "When it began, on the wall clock")
	NUMBER(seconds, "Its length; null for a flap that was over before it was seen")
	WHOLE(lost, "The frames that it cost, with those that could not be sent")
	FLAG(carrier_lost, "A port of the run had no carrier")
	FLAG(ongoing, "It lasted until the end")
	MEMBER(double from)
	/* The loss as a receiver saw it, as a sender did, and what intervals have of it. */
	MEMBER(double missing)
	MEMBER(double unsent)
	MEMBER(double placed)
END_RECORD

RECORD(timeline)
	ARRAY(intervals, interval, "The whole run; a long one has its quiet intervals merged", OMIT)
	ARRAY(outages, outage, "Times in which nothing got through", WITH(intervals), OR_NULL)
	WHOLE(outages_omitted, "How many more there were, where there were too many to list", OMIT)
	MEMBER(double omitted_lost) /* the frames that those cost */
	MEMBER(u64 origin_ns) /* the start, by the wall clock as it is now set */
END_RECORD

RECORD(probe_port)
	WHOLE(wait_ns, "The median time from a probe's sending until the driver had it")
	NUMBER(ring_bytes, "What the driver and the adapter held, on average")
END_RECORD

RECORD(probe_phase)
	WHOLE(sent, "Probes", REQUIRED)
	WHOLE(lost, "Those that got no answer", REQUIRED)
	NUMBER(lost_percent, "That as a share")
	WHOLE(lost_back, "Those of them whose answer was lost on the way back")
	PART(latency_ns, latency, "The round trip, less the time that the far end took", REQUIRED)
	MEMBER(struct probe_port side[2])
	ROW(PART, side[NEAR], "The near port's sending queues", KEY("near"), OF(probe_port))
	ROW(PART, side[FAR], "The far port's", KEY("far"), OF(probe_port))
END_RECORD

RECORD(probe)
	PART(idle, probe_phase, "Before the load")
	PART(loaded, probe_phase, "Beside it")
	NUMBER(added_ns, "What the load added to the median")
	WHOLE(queue_bytes, "That times the load's rate")
	CHOICE(queue, enum queue_place, queue_names, "Whose sending queues hold most of it")
	MAYBE(queue_on_this_host, "It is those of a port of this host")
	MEMBER(bool same_host) /* has both ports */
END_RECORD
