/* SPDX-License-Identifier: GPL-2.0 */
/* One run of the loop, and the studies that are made of many. */

RECORD(station_info)
	TEXT(dev, "The port")
	TEXT(gateway, "The router's address on that side, with its prefix")
	TEXT(gateway_mac, "The router's MAC address there")
	TEXT(address, "Our first address there")
	TEXT(chosen, "The free addresses that were chosen, if any were needed")
	TEXT(conflict, "The host that came up with one of them, which ended the run", OMIT)
	WHOLE(asked, "How often the router asked for one of our addresses")
END_RECORD

RECORD(run)
	CHOICE(direction, enum way, way_names, "The direction of a study's trial", OMIT)
	TEXT(varied, "If the trial is an experiment, what it varied: size, rate or direction", OMIT)
	FLAG(unreceived, "The trial's frames were for no port, so that receiving cost nothing", OMIT)
	FLAG(unfinished, "The run broke off, or had not ended when it was saved", OMIT)
	MEMBER(bool measured) /* all that was asked, whatever then became of the marks */
	EXACT(start_unix_ns, "When the traffic began, on the wall clock", OMIT)
	ARRAY(ports, raw_port, "Each direction of raw frames", OMIT)
	PART(tcp, tcp_result, "The TCP test; of a sweep the fastest, of compare the first", OMIT)
	MEMBER(int probed)
	PART(probe, probe, "Round trips; of compare, beside the first TCP run", WHEN(probed, true))
	PART(sweep, sweep, "Every point of a sweep", OMIT)
	ARRAY(gateways, station_info, "With --gateway, the near and the far side of each router", OMIT)
	ARRAY(warnings, line, "What a reader must know to read the figures rightly", OMIT)
	PART(verdict, verdict, "What limited the traffic", OMIT)
END_RECORD

RECORD(step)
	TEXT(test, "The test that is beginning")
	CHOICE(direction, enum way, way_names, "Its direction", OMIT)
	NUMBER(size, "Its frame size, or the mean of a mix", OMIT)
	WHOLE(step, "Its number, from 1")
	WHOLE(steps, "How many there are")
	NUMBER(seconds_left, "An estimate of the time for the rest", WITH(size))
END_RECORD

RECORD(study_log)
	TEXT(dev, "The near port", OMIT)
	TEXT(to, "The far port", OMIT)
	NUMBER(link_bps, "The speed of the path: --link, or that of the slower port", OMIT)
	TEXT(protocol, "What the raw frames carry", OMIT)
	MAP(contents, "The options for their contents that were given, by name", OMIT)
	MAP(frame_format, "The fields of the frames as they were sent, defaults included, by option", OMIT)
	MAP(reverse_frame_format, "The same on the way back", OMIT)
	WHOLE(duplicate_frames, "Raw frames that had arrived before, in all trials", OMIT)
	WHOLE(reordered_frames, "Those that arrived after a later one, which is no fault", OMIT)
	PART(inspection, inspection, "The two ports, before the run", OMIT)
	ARRAY(trials, run, "Every trial of raw frames, in order", WITH(dev), REQUIRED)
END_RECORD

RECORD(flood)
	INLINE(run, run)
	NUMBER(arrived_percent, "The share of the line that arrived, in the slower way")
END_RECORD

RECORD(rfc6349)
	NUMBER(path_mtu_bytes, "The path's MTU")
	NUMBER(base_rtt_ns, "The least round trip of the idle path")
	NUMBER(bandwidth_delay_bytes, "What the link holds in that time")
	NUMBER(transfer_time_ratio, "The time that the data took, over the ideal time")
	NUMBER(efficiency_percent, "The data that did not have to be resent")
	NUMBER(buffer_delay_percent, "How much the load lengthened the round trip")
END_RECORD

RECORD(summary_row)
	CHOICE(direction, enum way, way_names, "Which way the traffic went")
	FLAG(back, "With both ways at once, this row is the way back")
	TEXT(traffic, "raw frames, or TCP and its flows")
	NUMBER(pps, "Raw frames that arrived in a second, or TCP's that its port sent")
	NUMBER(bps, "What arrived: bits on the wire of raw frames, and the goodput of TCP")
	NUMBER(ceiling_bps, "The most of that which the link allows")
	NUMBER(ceiling_percent, "bps as a share of it")
	NUMBER(transactions_per_second, "Those of rr and crr", OMIT)
	CHOICE(limit, enum limit, limit_names, "What limited it; null in the row of a way back")
END_RECORD

RECORD(comparison)
	INLINE(log, study_log)
	MEMBER(struct flood raw[WAYS])
	ROW(PART, raw[WAY_FORWARD], "Raw frames to the far port", KEY("raw"), OF(flood), OMIT)
	ROW(PART, raw[WAY_REVERSE], "The way back", KEY("raw_reverse"), OF(flood), OMIT)
	ROW(PART, raw[WAY_BOTH], "Both at once", KEY("raw_both_ways"), OF(flood), OMIT)
	ARRAY(tcp_runs, run, "TCP with one flow and with several, in each direction", OMIT)
	PART(round_trip, tcp_result, "TCP's round trips on the idle path", OMIT)
	PART(rfc6349, rfc6349, "The figures of RFC 6349, for one flow", OMIT)
	ARRAY(summary, summary_row, "The main table: each kind of traffic in each direction", OMIT)
END_RECORD

RECORD(method)
	FLAG(shortened, "The trials were shorter and fewer than RFC 2544 asks")
	NUMBER(trial_seconds, "The length of the trial that decides")
	NUMBER(max_loss_percent, "The loss with which a trial passes")
	TEXT(latency, "How latency was measured")
	TEXT(left_out, "What RFC 2544 has and this run does not", OMIT)
	MAYBE(pause, "Pause frames were on", OMIT)
	TEXT(device, "The version and settings of the device under test, from --device; null if not stated")
	WHOLE(burst_repeats, "Searches for the longest burst, at each size", OMIT)
	NUMBER(burst_step_percent, "Their last step, as a share of the burst; one frame at least", OMIT)
	NUMBER(burst_rest_seconds, "The rest before each burst", OMIT)
END_RECORD

RECORD(search_row)
	CHOICE(direction, enum way, way_names, "The direction that was searched")
	NUMBER(size, "The frame size, or the mean of a mix", REQUIRED)
	MEMBER(double percent) /* the throughput, as a share of the line */
	FLAG(at_line, "A trial at the line rate passed")
	NUMBER(sent_pps, "What the trial that passed really sent, in its slower way", OMIT)
	NUMBER(frame_bps, "The throughput in bits of frames, FCS included", OMIT)
	NUMBER(wire_bps, "The same with the preamble and the gap", OMIT)
	NUMBER(trial_seconds, "The length of the trials that decided", OMIT)
	WHOLE(lossy_trials, "Trials at that rate or below that did not pass", OMIT)
	WHOLE(first_trial, "The index in trials of the flood that began the search")
	WHOLE(passed_trial, "That of the fastest trial that passed", OMIT)
	WHOLE(failed_trial, "That of the slowest that did not", OMIT)
	WHOLE(corrupt, "Frames that failed a checksum, in all trials of this size and direction")
	WHOLE(crc_errors, "Frames with a bad CRC, in the same trials")
	PART(bus_ceiling_pps, estimate, "What the adapters' buses are calculated to allow, each way", OMIT)
	PART(verdict, verdict, "What set the throughput", OMIT)
END_RECORD

RECORD(throughput_row)
	INLINE(search, search_row)
	NUMBER(pps, "The highest rate at which frames arrive, and in time", REQUIRED)
	NUMBER(line_percent, "That as a share of the line", REQUIRED)
	NUMBER(line_pps, "The line rate")
END_RECORD

RECORD(goal_row)
	NUMBER(size, "The frame size, or the mean of a mix")
	NUMBER(max_loss_percent, "The loss with which a trial passes")
	NUMBER(pps, "The highest rate that then passes")
	NUMBER(line_percent, "That as a share of the line")
	NUMBER(sent_pps, "What the trial that passed really sent, in its slower way", OMIT)
	FLAG(at_line, "It is the line rate")
	WHOLE(trials, "Trials at that rate")
	WHOLE(lossy_trials, "Trials at that rate or below that did not pass")
END_RECORD

RECORD(integrity_row)
	NUMBER(size, "The frame size, or the mean of a mix")
	WHOLE(frames, "Frames that arrived intact")
	WHOLE(checked, "Those whose checksums were verified")
	WHOLE(corrupt, "Frames that failed a checksum")
	WHOLE(crc_errors, "Frames with a bad CRC")
	WHOLE(trial, "The index in trials")
END_RECORD

RECORD(latency_row)
	NUMBER(size, "The frame size, or the mean of a mix")
	NUMBER(pps, "The rate that was sent while it was measured; of repeats, the lowest")
	NUMBER(line_percent, "That as a share of the line")
	PART(latency_ns, latency, "Over repeats, the median of each figure, and the extremes")
	FLAG(round_trip, "That is of probes, out and back, since two hosts share no clock", OMIT)
	WHOLE(repeats, "Trials", OMIT)
END_RECORD

RECORD(loss_row)
	NUMBER(size, "The frame size, or the mean of a mix")
	NUMBER(pps, "The rate that was sent")
	NUMBER(line_percent, "That as a share of the line")
	NUMBER(lost_percent, "The frames that were lost")
	MAYBE(valid, "The sender kept the rate that it was given")
	FLAG(late, "The delay was still growing at the end")
END_RECORD

RECORD(burst_row)
	NUMBER(size, "The frame size, or the mean of a mix")
	WHOLE(frames, "The longest burst with no loss")
	WHOLE(repeats, "Searches, of which that is the mean")
	WHOLE(least_frames, "The least that one of several found", OMIT)
	WHOLE(most_frames, "The most", OMIT)
	NUMBER(deviation_frames, "Their standard deviation", OMIT)
	WHOLE(buffer_frames, "The burst, less what the throughput forwards meanwhile", OMIT)
	NUMBER(buffer_seconds, "The time that those take on the line (RFC 9004)", OMIT)
	FLAG(lossy_throughput, "The throughput allowed or met loss, so it gives no buffer size", OMIT)
	FLAG(at_least, "No longer burst was tried")
	MAYBE(valid, "The frames really were back to back")
END_RECORD

RECORD(flooded)
	NUMBER(offered_pps, "What was really sent, when the line rate was asked for", OMIT)
	NUMBER(pps, "What arrived of that")
	NUMBER(line_percent, "That as a share of the line")
	NUMBER(lost_percent, "What was lost")
	CHOICE(limit, enum limit, limit_names, "What limited it")
END_RECORD

RECORD(both_ways_row)
	INLINE(search, search_row)
	NUMBER(one_way_pps, "What arrived of a flood in one direction alone")
	INLINE(out, flooded)
	NUMBER(reverse_pps, "What arrived on the way back, with both at once")
	NUMBER(reverse_lost_percent, "What was lost on the way back")
	NUMBER(throughput_pps, "The highest rate that passes both ways at once")
	NUMBER(throughput_percent, "That as a share of the line")
END_RECORD

RECORD(queues_row)
	NUMBER(size, "The frame size, or the mean of a mix")
	WHOLE(queues, "The transmit queues in use")
	INLINE(out, flooded)
END_RECORD

RECORD(way_tests)
	ARRAY(throughput, throughput_row, "The throughput at each size", OMIT, REQUIRED)
	ARRAY(goals, goal_row, "The same for each of several --max-loss", OMIT)
	ARRAY(integrity, integrity_row, "A trial at each size with every frame checked", OMIT)
	ARRAY(latency, latency_row, "The latency at each size's throughput", OMIT)
	ARRAY(loss, loss_row, "The loss at falling rates", OMIT)
	ARRAY(back_to_back, burst_row, "The longest burst at each size", OMIT)
END_RECORD

RECORD(validation)
	INLINE(log, study_log)
	PART(method, method, "How the tests were run", OMIT)
	MEMBER(struct way_tests way[2])
	ROW(INLINE, way[WAY_FORWARD], "", OF(way_tests))
	ROW(INLINE, way[WAY_REVERSE], "On the way back", OF(way_tests), .prefix = "reverse_")
	ARRAY(both_ways, both_ways_row, "Both directions at once, at each size", OMIT)
	ARRAY(both_ways_goals, goal_row, "The same for each of several --max-loss", OMIT)
	MEMBER(struct throughput_row_array sender_alone[WAYS])
	ROW(ARRAY, sender_alone[WAY_FORWARD], "Where a CPU limited the throughput: what the adapter counted as sent, with no receiver", KEY("sender_alone"), OF(throughput_row), OMIT)
	ROW(ARRAY, sender_alone[WAY_REVERSE], "The same on the way back", KEY("reverse_sender_alone"), OF(throughput_row), OMIT)
	ROW(ARRAY, sender_alone[WAY_BOTH], "The same with both ports sending, of the slower", KEY("both_ways_sender_alone"), OF(throughput_row), OMIT)
	ARRAY(queues, queues_row, "A flood at the first size, over more and more queues", OMIT)
END_RECORD
