/* SPDX-License-Identifier: GPL-2.0 */
/* The requests that an agent takes, and its replies. */

RECORD(hello)
	NUMBER(protocol, "The version of the protocol")
END_RECORD

RECORD(reply_status)
	MAYBE(ok, "The request was done")
	TEXT(error, "Why not", OMIT)
	FLAG(refused, "Nothing was sent or changed", WITH(error))
	FLAG(denied, "It needs root", OMIT)
END_RECORD

RECORD(nothing)
END_RECORD

RECORD(port_request)
	TEXT(dev, "The port")
	FLAG(force, "Even if something depends on the port")
	FLAG(receives, "It will receive, so keep workers off the CPUs that it interrupts")
	FLAG(alone, "No other command may be using it, since it will be reset")
	FLAG(study, "Nor may one until the session ends")
	FLAG(xdp, "For raw-listen: attach the XDP program too")
END_RECORD

RECORD(port_info)
	EXACT(port, "The number by which later requests name it")
	TEXT(dev, "Its name")
	TEXT(driver, "Its driver")
	EXACT(mac, "Its address")
	WHOLE(mtu, "Its MTU")
	WHOLE(tx_queues, "Its transmit queues")
	WHOLE(rss_queues, "The receive queues over which it spreads frames")
	WHOLE(hardware_queues, "The transmit queues of a chip that the direct engine knows, or 0")
	WHOLE(xdp_rings, "Those of them that the driver takes for XDP")
	FLAG(has_xdp, "It has taken them")
	FLAG(can_steer, "The chip is one on which we can have a receive queue")
	FLAG(regrouped, "They are laid out for SR-IOV or DCB")
	NUMBER(link_bps, "Its speed")
	INLINE(modes, link_modes)
	WHOLE(cpus, "The CPUs that workers may have")
	FLAG(no_carrier, "It is up, but has no link")
	FLAG(adapter, "It is hardware, with counters of its own")
END_RECORD

RECORD(join_request)
	TEXT(dev, "The port")
	TEXT(gateway, "The router's address there, with its prefix")
	EXACT(svlan, "The id of an 802.1ad tag", OMIT, .max = 4095)
	EXACT(vlan, "That of an 802.1Q tag", OMIT, .max = 4095)
	EXACT(mac, "The MAC address to answer with, if not the port's", OMIT)
	ARRAY(given, line, "Addresses and ranges that the user has named")
	EXACT(wanted, "How many free addresses to choose, at most")
	FLAG(receives, "Frames will come for the given addresses")
	FLAG(scattered, "And for all that are chosen, not only for the first")
END_RECORD

RECORD(station_request)
	EXACT(station, "The station's number")
	TEXT(to, "gateway-trace: the address to send to", OMIT)
END_RECORD

RECORD(station_reply)
	EXACT(station, "The number by which later requests name it")
	PART(info, station_info, "What it found")
	TEXT(spare, "A free address that the gateway is never told of", OMIT)
	WHOLE(asked_spare, "How often the gateway has asked for that")
	FLAG(unanswered, "With a failure: the gateway has yet to answer", OMIT)
END_RECORD

RECORD(sender_request)
	MAP(spec, "The stream's options, and its name")
	EXACT(port, "The port's number")
	EXACT(stream, "The id for its first worker")
	EXACT(ports, "How many ports send from this host")
	EXACT(index, "Which of them this is")
	WHOLE(max_workers, "The most workers that it may have by default")
	NUMBER(link_bps, "The speed that a percentage is of")
	FLAG(smooth, "A late sender gives up its schedule rather than burst")
	NUMBER(phase, "The share of a gap between frames by which it starts late")
END_RECORD

RECORD(sender_reply)
	EXACT(workers, "How many workers it has")
	PART(asked, asked, "Its rate and count")
	EXACT(sender, "Its place among a poll's senders")
END_RECORD

RECORD(id_group)
	EXACT(first, "The first of the stream ids to report together")
	EXACT(ids, "How many")
	FLAG(part, "They are in an earlier group too")
	MAP(spec, "The options of the one stream that has them, to compare its frames with", OMIT)
	EXACT(mtu, "That of its port", OMIT)
	FLAG(routed, "A router is on its way", OMIT)
END_RECORD

RECORD(learning_frame)
	EXACT(src, "The address that a switch is to learn")
	EXACT(dst, "Where to send the frame")
	WHOLE(vlan, "Its 802.1Q tag", OMIT)
	WHOLE(svlan, "Its 802.1ad tag", OMIT)
	TEXT(groups, "In place of that frame, the groups to join", OMIT)
	TEXT(address, "The IP address to join them from", OMIT)
	FLAG(once, "The run's own frames will keep the entry fresh")
END_RECORD

RECORD(receiver_request)
	EXACT(port, "The port's number")
	EXACT(streams, "How many streams to have room for")
	EXACT(first_mac, "The first destination of frames with no stamp", OMIT)
	EXACT(last_mac, "The last", OMIT)
	CHOICE(xdp, enum xdp_recv, xdp_names, "Whether to count in XDP", OMIT)
	FLAG(direct, "Receive on a hardware queue of our own", OMIT)
	MAYBE(tagged, "The frames have a VLAN tag", OMIT)
	FLAG(same_clock, "The senders are on this host")
	FLAG(filtered, "Let the adapter drop frames that are for other addresses")
	ARRAY(groups, id_group, "What to report")
	ARRAY(learn, learning_frame, "What to send for raw-teach")
END_RECORD

RECORD(attach_request)
	ARRAY(receivers, receiver_request, "The host's receivers, in the order that a poll has them")
END_RECORD

/* For the steps of a run, each of which reads one of these. */
RECORD(run_request)
	EXACT(time_ns, "raw-arm: the time limit", OMIT, .none = FOREVER)
	FLAG(again, "raw-teach: leave out the frames that are sent once", OMIT)
	CHOICE(part, enum wirerate_part, part_names, "raw-stop: what to stop", OMIT)
	FLAG(final, "raw-poll: add histograms, counters and load", OMIT)
	FLAG(keep_going, "raw-arm: outlive a lost carrier", OMIT)
	FLAG(gaps, "raw-poll: add the outages since the last such poll", OMIT)
	FLAG(interval, "raw-poll: also end an interval of the timeline", OMIT)
END_RECORD

/* An outage, as one port or one stream saw it. */
RECORD(gap)
	NUMBER(ago_seconds, "How long before the poll it began")
	NUMBER(seconds, "Its length")
	WHOLE(missing, "Frames that a receiver missed", OMIT)
	WHOLE(unsent, "Frames that a sender passed over", OMIT)
	FLAG(carrier_lost, "The port had no carrier")
	FLAG(ongoing, "It still has none, so the next poll will tell of it again")
	WHOLE(forgotten, "In place of all that, a number of outages that were overwritten before they were read", OMIT)
END_RECORD

/* The numbers are those in the stamps, with their laps. */
RECORD(stream_snapshot)
	WHOLE(id, "The stream's id")
	WHOLE(first, "The lowest number that has arrived")
	WHOLE(newest, "The highest, plus one")
	WHOLE(reached, "The same, of the frames that no other can still be behind")
	WHOLE(missing, "The frames from first to reached that did not arrive")
	FLAG(flowing, "A frame came so lately that the sender is less than half a lap further")
END_RECORD

RECORD(snapshot)
	ARRAY(gaps, gap, "The outages of its streams, and of the port", OMIT)
	ARRAY(streams, stream_snapshot, "At the end of an interval, each that has a stamp", OMIT)
	PART(latency_ns, latency, "In that interval", OMIT)
END_RECORD

RECORD(worker_state)
	EXACT(run, "Its run", STREAM(RUN))
	EXACT(sender, "Its sender's place in the run", STREAM(SENDER))
	TEXT(dev, "Its port", STREAM(IFNAME))
	CHOICE(engine, int, engine_names, "Its engine", STREAM(ENGINE))
	CHOICE(end, int, end_names, "Why it ended", STREAM(END))
	WHOLE(cpu, "Its CPU", STREAM(CPU))
	WHOLE(queue, "Its queue", STREAM(QUEUE))
	WHOLE(hardware_queue, "The spare queue that the direct engine sends on", OMIT, STREAM(HARDWARE_QUEUE))
	WHOLE(irq_cpu, "The CPU that the queue interrupts", OMIT)
	WHOLE(frames, "Frames that the driver accepted", STREAM(FRAMES))
	WHOLE(bytes, "Their bytes, without the FCS", STREAM(BYTES))
	WHOLE(dropped, "Offers that it dropped", STREAM(DROPPED))
	WHOLE(busy, "Offers that found it busy", STREAM(BUSY))
	WHOLE(held, "Frames that it still holds", STREAM(HELD))
	EXACT(first_ns, "When the first frame was offered", STREAM(FIRST_NS))
	EXACT(last_ns, "When the last was released", STREAM(LAST_NS))
	WHOLE(blocked_ns, "Time with a full queue", STREAM(BLOCKED_NS))
	WHOLE(idle_ns, "Time with nothing to do", STREAM(IDLE_NS))
	WHOLE(absent_ns, "Time without its CPU", STREAM(ABSENT_NS))
	WHOLE(spun_ns, "Idle time in which it surely had its CPU", STREAM(SPUN_NS))
	WHOLE(starved_ns, "The part of that in which its queue ran dry", STREAM(STARVED_NS))
	WHOLE(slipped_ns, "Schedule that it gave up", STREAM(SLIPPED_NS))
	WHOLE(pool_bytes, "The memory of its frames", STREAM(POOL_BYTES))
	WHOLE(unsent, "Frames that fell due with no carrier", OMIT, STREAM(UNSENT))
	NUMBER(slot_seconds, "In a sum of workers, the time until the last frame's slot ends", OMIT)
	FLAG(carrier_lost, "With a sender's first worker, the run has outlived a loss of its carrier")
	ARRAY(gaps, gap, "With a sender's first worker, the outages of its port", OMIT)
END_RECORD

RECORD(sender_state)
	ARRAY(workers, worker_state, "A sender's workers", BARE)
END_RECORD

RECORD(receiver_counts)
	ARRAY(groups, rx, "What arrived of each group; one that is no part has the port's counts too")
	ARRAY(strays, rx_stream, "The streams that came, and are in no group", OMIT)
	ARRAY(snapshots, snapshot, "For the timeline of each group", OMIT)
END_RECORD

RECORD(poll_reply)
	CHOICE(state, int, state_names, "How far the run has got")
	CHOICE(end, int, end_names, "Why it ended early")
	WHOLE(elapsed_ns, "The time since it started")
	ARRAY(senders, sender_state, "Each sender")
	ARRAY(receivers, receiver_counts, "Each receiver")
	ARRAY(nics, nic, "Each port, by its number")
	NUMBER(busiest_core_seconds, "The busy time of the busiest CPU")
	ARRAY(interrupt_seconds, number, "Each CPU's time in interrupts, by its number")
END_RECORD

RECORD(tcp_port_request)
	TEXT(dev, "The port")
	FLAG(force, "Even if something depends on the port")
	FLAG(ipv6, "Look for an IPv6 address")
	TEXT(address, "Look only for this one", OMIT)
	FLAG(locked, "The client is on this host, and holds the port's lock")
END_RECORD

RECORD(stack_address_text)
	TEXT(address, "An IP address", OMIT)
	TEXT(mac, "A MAC address", OMIT)
	TEXT(gateway, "Its router, with the prefix", OMIT)
END_RECORD

RECORD(settle_request)
	MEMBER(struct stack_address_text side[2])
	ROW(PART, side[NEAR], "The near end's addresses", KEY("near"), OF(stack_address_text))
	ROW(PART, side[FAR], "The far end's", KEY("far"), OF(stack_address_text))
	EXACT(svlan, "The id of an 802.1ad tag", OMIT, .max = 4095)
	EXACT(vlan, "That of an 802.1Q tag", OMIT, .max = 4095)
	FLAG(private, "Take them in a namespace, since the host does not have them")
	CPUS(irq_cpus, "Where to move the port's interrupts", OMIT)
END_RECORD

/* For the steps of a test, each of which reads some of these. */
RECORD(tcp_request)
	PART(test, tcp_test, "tcp-open, tcp-prepare: the test", OMIT)
	EXACT(count, "tcp-accept: the connections that are waiting", OMIT)
	CPUS(taken_cpus, "tcp-prepare: the near end's CPUs, if it is on this host", OMIT)
	FLAG(detail, "tcp-interval: report each flow too", OMIT)
	FLAG(reuse, "tcp-stop: keep the connections", OMIT)
	TEXT(ends, "tcp-open: the two ends of the control connection, as the client sees them", OMIT)
	FLAG(keyed, "tcp-open: take the data on the listener's port, by a key", OMIT)
END_RECORD

RECORD(tcp_reply)
	WHOLE(port, "tcp-open: where to connect", OMIT)
	TEXT(key, "tcp-open: connect to the listener's port instead, and send this first", OMIT)
	PART(figures, tcp_side, "tcp-interval, tcp-stop: the far end's figures", OMIT)
END_RECORD

RECORD(reflect_request)
	EXACT(data_port, "tcp-reflect: the UDP port asked for", OR_NULL, RANGE(1024, 65535))
	EXACT(dscp, "tcp-reflect: the class of the answers", OMIT, .max = 63)
END_RECORD

RECORD(frames_request)
	TEXT(dev, "The port on which to reflect probes")
	EXACT(session, "The id that they carry", RANGE(1, 65535))
	FLAG(ipv6, "They are IPv6")
END_RECORD

RECORD(reflect_reply)
	WHOLE(port, "tcp-reflect: where to send the probes", OMIT)
	WHOLE(reflected, "probe-report: the probes since the last report", OMIT)
	PART(queues, probe_port, "probe-report: how their answers waited", OMIT)
END_RECORD

/* iperf3 takes a key's presence for "yes", whatever its value. */
RECORD(iperf3_parameters)
	FLAG(tcp, "The test is of TCP")
	EXACT(omit, "Seconds of warm-up")
	EXACT(time, "Seconds to measure; 0 for no limit")
	EXACT(parallel, "Connections")
	EXACT(len, "The size of a write")
	FLAG(reverse, "The server sends", OMIT)
	EXACT(window, "The socket buffer", OMIT)
	EXACT(mss, "The MSS", KEY("MSS"), OMIT)
	FLAG(nodelay, "Nagle's algorithm is off", OMIT)
	EXACT(zerocopy, "Send with sendfile()", OMIT)
	EXACT(tos, "The class, as in the IP header", KEY("TOS"), OMIT)
	EXACT(bandwidth, "Each connection's rate, in bits a second, for the program to keep", OMIT)
	EXACT(fqrate, "The same for its kernel, which older servers ignore", OMIT)
	TEXT(congestion, "The congestion control", OMIT)
END_RECORD

RECORD(iperf3_stream)
	NUMBER(bytes, "Data sent or received")
	NUMBER(retransmits, "Segments resent; negative if unknown")
	NUMBER(start_time, "When it began, in seconds")
	NUMBER(end_time, "When it ended")
END_RECORD

RECORD(iperf3_results)
	NUMBER(cpu_util_total, "The process's CPU time, in percent")
	EXACT(cpu_util_user, "Unused, but required")
	EXACT(cpu_util_system, "Unused, but required")
	EXACT(sender_has_retransmits, "Unused, but required")
	TEXT(congestion_used, "The congestion control", OMIT)
	ARRAY(streams, iperf3_stream, "Each connection")
END_RECORD
