/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every number with which the diagnosis compares a figure, and why it has that value.
 * It has no guard, since each reader has its own THRESHOLD.
 *
 * A test moves each by a fifth, to show that none is fitted to one lab. For a share that is
 * NEAR_1 or NEAR_100 it moves the distance from there. One that DEFINES a limit stays.
 */
/* clang-format off */
THRESHOLD(at_line_percent, 99, DEFINES, "clocks, and a run's two ends, account for the rest")
THRESHOLD(at_ceiling_percent, 95, DEFINES, "congestion control's probing costs the rest")
THRESHOLD(late_share, 0.01, DEFINES, "a paced sender that is later has missed its rate")
THRESHOLD(above_line_percent, 101, NEAR_100, "more means that the port's speed is not the wire's")
THRESHOLD(above_ceiling_percent, 103, NEAR_100, "a shaper may count no preamble or FCS")
THRESHOLD(short_frames, 20, PLAIN, "fewer show no rate")
THRESHOLD(short_seconds, 0.005, PLAIN, "a shorter run is mostly its start and its end")
THRESHOLD(short_product, 2, PLAIN, "in frames times seconds: a slow run needs longer")
THRESHOLD(trace_percent, 2, PLAIN, "less is the noise of any host, or of its counters")
THRESHOLD(often_percent, 20, PLAIN, "this much of the time is more than chance")
THRESHOLD(mostly_percent, 50, PLAIN, "what holds for longer sets the rate")
THRESHOLD(most_share, 0.5, PLAIN, "evidence must explain this much of what it is to be blamed for")
THRESHOLD(minor_share, 0.2, PLAIN, "a second bottleneck that takes less is no narrower")
THRESHOLD(same_share, 0.98, NEAR_1, "two rates this close are one ceiling")
THRESHOLD(lower_share, 0.95, NEAR_1, "two this far apart are not")
THRESHOLD(clearly_lower_share, 0.9, NEAR_1, "a buffer lets a short trial beat its hop by less")
THRESHOLD(tight_share, 0.85, NEAR_1, "what explains this much of a shortfall is its cause")

/* Cores */
THRESHOLD(full_core_percent, 90, NEAR_100, "counted in ticks, a full core may read this low")
THRESHOLD(load_seconds, 0.1, PLAIN, "those ticks are hundredths of a second")
THRESHOLD(busy_idle_percent, 10, PLAIN, "a thread that waits less has no time to spare")
THRESHOLD(shared_idle_percent, 15, PLAIN, "receiving may take its CPU while it seems to wait")
THRESHOLD(blocked_percent, 10, PLAIN, "a thread that meets a full queue for longer is held up")
THRESHOLD(irq_full_percent, 80, NEAR_100, "with less, there are gaps between the interrupts")
THRESHOLD(irq_half_percent, 40, PLAIN, "on a shared core, interrupts still get about half")
THRESHOLD(irq_ours_percent, 30, PLAIN, "a core with this much is handling our traffic")
THRESHOLD(receiving_percent, 70, NEAR_100, "then receiving surely costs more than sending")
THRESHOLD(sending_percent, 65, NEAR_100, "less may be the sender's own completions")

/* Ports */
THRESHOLD(chatter_percent, 0.1, PLAIN, "a host's ARP and the like stay far below this")
THRESHOLD(ring_share, 0.5, PLAIN, "with this much of a ring to spare, rare interrupts cost nothing")
THRESHOLD(size_step, 1.15, NEAR_1, "sizes any closer cost a bus about the same")
THRESHOLD(bus_bytes_least, 56, PLAIN, "a frame costs a bus its descriptor twice, and a header")
THRESHOLD(bus_bytes_most, 400, PLAIN, "and at worst a doorbell too")

/* Delay and loss */
THRESHOLD(growth_percent, 0.1, PLAIN, "five times what two sound clocks may differ by")
THRESHOLD(moderation_seconds, 500e-6, PLAIN, "interrupt moderation moves a delay by less")
THRESHOLD(span_seconds, 0.005, PLAIN, "longer than an interrupt waits, or a host wakes")
THRESHOLD(uneven_seconds, 0.05, PLAIN, "no path's delay is this uneven without a queue")
THRESHOLD(matching_frames, 10, PLAIN, "two smaller counts may agree by chance")
THRESHOLD(burst_frames, 16, PLAIN, "a policer or a full queue drops far fewer in a row")
THRESHOLD(few_events, 5, PLAIN, "fewer, or fewer a second, are too few for a rate")
THRESHOLD(surprise, 8, PLAIN, "chance gives such a difference once in e to this power")
THRESHOLD(same_loss_factor, 3, PLAIN, "a fault's share of the frames varies by less between rates")

/* TCP */
THRESHOLD(cause_share, 0.25, PLAIN, "one drop may cause several resends")
THRESHOLD(backlog_share, 0.25, PLAIN, "half of a buffer is overhead, so this is a deep queue")
THRESHOLD(bursty_share, 0.7, NEAR_1, "for tight_share, if a sender runs dry and bursts")
THRESHOLD(loaded_ns, 250e3, PLAIN, "interrupt moderation adds this to an idle round trip")
THRESHOLD(hop_queue_ns, 2e6, PLAIN, "and at most this, so more is a real queue")
THRESHOLD(queue_stretch, 2, PLAIN, "so many times the idle round trip has a queue in it")
THRESHOLD(some_stretch, 1.5, NEAR_1, "one of this many times may have")
THRESHOLD(queued_acks, 4, PLAIN, "fewer may only await their completion interrupt")
