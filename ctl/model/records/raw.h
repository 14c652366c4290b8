/* SPDX-License-Identifier: GPL-2.0 */
/* Runs of raw frames. Bytes include the FCS, and wire bits the preamble and the gap. */

RECORD(nic)
	INLINE(gains, counters)
	WHOLE(host_frames, "Frames that the host's own stack sent through the port")
	WHOLE(interrupts, "The port's interrupts")
	WHOLE(mtu, "Its MTU at the end")
	WHOLE(ring, "The descriptors of its transmit ring")
	MAYBE(ignores_pause, "It may count pause frames, but does not obey them")
	MAYBE(half_duplex, "It cannot send while it receives")
	WHOLE(filtered, "Frames that tc dropped as they came in")
	NUMBER(seconds, "The time over which the counters gained")
	NUMBER(sending_seconds, "The part of that until this host's senders ended")
	WHOLE(sending_frames, "Frames sent by then, ours and others")
	WHOLE(sending_bytes, "Their bytes")
END_RECORD

RECORD(asked)
	NUMBER(pps, "The rate asked for; null if unpaced")
	NUMBER(wire_bps, "The same, if it was given in bits or percent")
	WHOLE(frames, "The count asked for")
	NUMBER(seconds, "What the recorded gaps of a capture add up to")
	CHOICE(timing, int, timing_names, "How the gaps are made")
END_RECORD

RECORD(tx)
	WHOLE(frames, "Frames that the driver accepted", REQUIRED)
	WHOLE(bytes, "Their bytes", REQUIRED)
	NUMBER(seconds, "From the first frame until the last had left", REQUIRED)
	NUMBER(pps, "Frames a second", REQUIRED)
	NUMBER(wire_bps, "Bits a second on the wire", REQUIRED)
	NUMBER(line_percent, "That as a share of the link", REQUIRED)
	NUMBER(size_bytes, "The mean size of a frame")
	WHOLE(dropped, "Offers that the driver dropped, and that were made again")
	WHOLE(busy, "Offers that found the driver busy")
	WHOLE(held, "Frames that the driver still held at the end")
	NUMBER(slipped_seconds, "The part of its schedule that a late sender gave up")
	MEMBER(int of_port) /* and not of one of its streams */
	NUMBER(behind_seconds, "How far a paced stream fell behind", WHEN(of_port, false))
	WHOLE(nic_frames, "Frames that the adapter counted as sent", WHEN(of_port, true))
	PART(nic, nic, "What the sending port's counters gained", WHEN(of_port, true))
END_RECORD

RECORD(rx_counts)
	WHOLE(frames, "Frames of ours that arrived intact, duplicates included")
	WHOLE(bytes, "Their bytes")
	WHOLE(lost, "Frames that did not arrive intact")
	WHOLE(reordered, "Frames that arrived after a later one")
	WHOLE(duplicates, "Frames that had arrived before")
	WHOLE(late, "Frames too late to be told from duplicates, which count as reordered")
	MEMBER(int has_sender) /* whose count the loss is taken from */
	NUMBER(lost_percent, "The loss as a share of what was sent", WHEN(has_sender, true))
END_RECORD

RECORD(rx_stream)
	WHOLE(id, "The stream's id in the stamp; each worker has one")
	TEXT(stamp, "wirerate or pktgen")
	INLINE(counts, rx_counts)
END_RECORD

RECORD(rx)
	TEXT(dev, "The receiving port")
	INLINE(counts, rx_counts)
	NUMBER(seconds, "From the first arrival to the last")
	NUMBER(pps, "Frames a second")
	NUMBER(wire_bps, "Bits a second on the wire")
	MEMBER(int of_sender) /* the rates are over its time */
	NUMBER(line_percent, "The same without duplicates, as a share of the link", WHEN(of_sender, true))
	WHOLE(checked, "Frames whose checksums were verified")
	WHOLE(queues, "Receive queues that took frames")
	NUMBER(delay_growth_percent, "How fast the delay was still growing at the end")
	PART(latency_ns, latency, "From before one driver to after the other; one host only")
	TEXT(latency_clock, "How that was timed", OMIT)
	ARRAY(streams, rx_stream, "Each stream that was seen or sent")
	TEXT(host, "The far host that has the port", OMIT)
	CHOICE(hook, enum hook, hook_names, "Where the frames were counted", OMIT)
	TEXT(hook_note, "Why not in XDP, or what XDP cannot see", WITH(hook))
	CHOICE(end, int, end_names, "Why the receiver ended early", WITH(hook))
	WHOLE(other, "Frames that were not of this run", WITH(hook))
	WHOLE(untracked, "Frames of more streams than there was room to follow", WITH(hook))
	WHOLE(corrupt, "Frames of ours that failed a checksum; they count as lost", WITH(hook))
	WHOLE(crc_errors, "Frames that the adapter dropped for a bad CRC", WITH(hook))
	TEXT(driver, "The receiving port's driver", WITH(hook))
	PART(nic, nic, "What its counters gained", WITH(hook))
	NUMBER(busiest_core_seconds, "The busy time of its host's busiest CPU", WITH(hook))
	NUMBER(busiest_interrupt_seconds, "The most that a CPU spent on interrupts", WITH(hook))
END_RECORD

RECORD(raw_worker)
	WHOLE(cpu, "The CPU of its thread")
	WHOLE(queue, "Its transmit queue")
	WHOLE(frames, "Frames that it sent")
	WHOLE(stream, "The id in their stamps")
	NUMBER(idle_percent, "The time in which its thread had nothing to do")
	NUMBER(blocked_percent, "The time in which its queue was full")
	NUMBER(absent_percent, "The time in which other work had its CPU")
	NUMBER(starved_percent, "The part of that time which its queue did not outlast")
	WHOLE(irq_cpu, "The CPU that its queue interrupts")
	NUMBER(irq_percent, "That CPU's time in interrupts")
	WHOLE(pool_bytes, "The memory of its frames")
END_RECORD

RECORD(raw_stream)
	TEXT(name, "Its section of the profile")
	MAP(options, "Its options, by name")
	PART(asked, asked, "The rate and count that it was to send")
	CHOICE(end, int, end_names, "Why it ended")
	PART(tx, tx, "What it sent")
	PART(rx, rx, "What arrived of it, if the port has several streams", OMIT)
END_RECORD

RECORD(raw_port)
	TEXT(dev, "The sending port, or the receiving one if nothing sends", REQUIRED)
	TEXT(host, "The far host that has it", OMIT)
	CHOICE(direction, enum way, way_names, "forward if it is the near port", OMIT)
	TEXT(driver, "Its driver")
	NUMBER(link_bps, "The speed of the path: --link, or that of the slower port")
	NUMBER(port_bps, "The port's own speed")
	WHOLE(mtu, "Its MTU")
	WHOLE(tx_queues, "Its transmit queues")
	CHOICE(engine, int, engine_names, "How frames were handed to the driver", WITH(tx))
	CHOICE(end, int, end_names, "Why it ended", REQUIRED)
	PART(tx, tx, "What it sent", OMIT)
	ARRAY(workers, raw_worker, "Each thread and queue that sent", WITH(tx))
	ARRAY(streams, raw_stream, "Each stream that it was to send", WITH(tx))
	PART(rx, rx, "What arrived", REQUIRED)
	PART(verdict, verdict, "What limited this direction", OMIT)
END_RECORD

RECORD(raw_gain)
	WHOLE(frames, "Frames in the interval")
	WHOLE(bytes, "Their bytes")
	NUMBER(pps, "Frames a second")
	NUMBER(wire_bps, "Bits a second on the wire")
	NUMBER(line_percent, "That as a share of the link")
END_RECORD

RECORD(port_progress)
	TEXT(dev, "The port")
	PART(tx, raw_gain, "What it sent", OMIT)
	PART(rx, raw_gain, "What arrived", OMIT)
END_RECORD

RECORD(raw_progress)
	NUMBER(start_seconds, "When the interval began")
	NUMBER(end_seconds, "When it ended")
	ARRAY(ports, port_progress, "Each direction")
END_RECORD
