/* SPDX-License-Identifier: GPL-2.0 */
/* What each of the other commands answers, and the result that holds any answer. */

RECORD(wire_limit)
	NUMBER(link_bps, "The speed of a port")
	WHOLE(size_bytes, "The size of a raw frame")
	NUMBER(pps, "The most such frames a second")
END_RECORD

RECORD(tcp_limit)
	WHOLE(mtu, "The MTU")
	WHOLE(mss_bytes, "The payload of a full segment")
	WHOLE(ip_version, "4 or 6")
	FLAG(timestamps, "Segments have the timestamp option")
	FLAG(vlan, "Frames have a VLAN tag")
	WHOLE(frame_bytes, "The size of a full frame")
	NUMBER(pps, "The most such frames a second")
	NUMBER(goodput_bps, "The most goodput one way")
	NUMBER(both_ways_bps, "The same each way, with an ACK for two segments")
	NUMBER(both_ways_every_ack_bps, "The same with an ACK for each")
END_RECORD

RECORD(flow_limit)
	PART(goodput_bps, estimate, "TCP's goodput on each port, leaving out ACKs")
	PART(pps, estimate, "Raw frames a second on each port")
END_RECORD

RECORD(bus_limit)
	INLINE(link, bus)
	FLAG(modelled, "These figures come from a model, and not from a measurement")
	NUMBER(capacity_bps, "What the bus carries at the least")
	NUMBER(capacity_high_bps, "What it carries at best")
	WHOLE(ports, "The ports that share it")
	MEMBER(struct flow_limit flow[BUS_FLOWS])
	ROW(PART, flow[BUS_SEND], "When only sending", KEY("send"), OF(flow_limit))
	ROW(PART, flow[BUS_RECEIVE], "When only receiving", KEY("receive"), OF(flow_limit))
	ROW(PART, flow[BUS_BOTH], "Each way, with both at once", KEY("both"), OF(flow_limit))
END_RECORD

RECORD(limits)
	PART(wire, wire_limit, "What the wire carries of raw frames", OMIT, REQUIRED)
	PART(tcp, tcp_limit, "What it carries of TCP", OMIT, REQUIRED)
	PART(bus, bus_limit, "What the bus carries, if one was described", WITH(wire))
END_RECORD

RECORD(port_in_use)
	TEXT(dev, "The port")
	WHOLE(frames, "Frames sent so far", OMIT)
END_RECORD

RECORD(run_status)
	EXACT(id, "The id that stop takes", REQUIRED)
	WHOLE(pid, "The process that started it")
	CHOICE(state, int, state_names, "How far it has got", REQUIRED)
	NUMBER(seconds, "The time since it started")
	ARRAY(ports, port_in_use, "The ports that it sends on", REQUIRED)
	ARRAY(receivers, port_in_use, "The ports that it receives on")
END_RECORD

RECORD(status)
	ARRAY(runs, run_status, "The runs in this network namespace", OMIT, REQUIRED)
END_RECORD

RECORD(stopped)
	WHOLE(id, "The run that was to be stopped", OMIT, REQUIRED)
END_RECORD

RECORD(service)
	TEXT(listening, "The address and port", OMIT)
	WHOLE(clients, "The clients that were served", OMIT)
END_RECORD

RECORD(skipped)
	WHOLE(line, "The line of the file")
	TEXT(setting, "pktgen's setting")
	TEXT(why, "Why it was not carried over")
END_RECORD

RECORD(pktgen_device)
	TEXT(name, "pktgen's name for it")
	MAP(settings, "Its settings, each with its line; a flag's name is 'flag NAME'")
	MAP(options, "The options of send that they become")
	FLAG(removed, "The script has removed it")
END_RECORD

RECORD(import)
	ARRAY(skipped, skipped, "Settings that were not carried over", OMIT, REQUIRED)
	TEXT(profile, "The profile, as one text", OMIT, REQUIRED)
	ARRAY(warnings, line, "The skipped settings, as sentences", OMIT)
END_RECORD

/* The document is given back whole, with any keys that a later release added. */
RECORD(saved)
	FIELD(struct json_object *document, DOCUMENT, document, "A saved result", BARE)
	FIELD(struct result *result, BOX, result, "", BARE, OF(result))
END_RECORD

RECORD(change)
	TEXT(name, "The figure")
	TEXT(unit, "Its unit")
	NUMBER(first, "Its value in the first result", OMIT)
	NUMBER(second, "Its value in the second", OMIT)
	CHOICE(first_limit, enum limit, limit_names, "Or the first's limit", KEY("first"), OMIT)
	CHOICE(second_limit, enum limit, limit_names, "Or the second's", KEY("second"), OMIT)
	NUMBER(change_percent, "How much higher the second is")
END_RECORD

RECORD(difference)
	TEXT(name, "An option, a setting or a piece of equipment")
	TEXT(first, "What it was for the first result")
	TEXT(second, "What it was for the second")
END_RECORD

RECORD(received_sum)
	INLINE(arrived, sent_sum)
	WHOLE(lost, "Frames lost")
	WHOLE(reordered, "Frames reordered")
	WHOLE(duplicates, "Duplicates")
	WHOLE(corrupt, "Frames that arrived corrupt")
	WHOLE(crc_errors, "Frames with a bad CRC")
END_RECORD

RECORD(tcp_sum)
	NUMBER(bytes, "Data delivered")
	NUMBER(goodput_bps, "Goodput")
	NUMBER(reverse_goodput_bps, "Goodput from the far ends")
	NUMBER(transactions_per_second, "Transactions a second")
	WHOLE(retransmits, "Segments resent")
END_RECORD

RECORD(merged_host)
	TEXT(name, "The host")
	TEXT(file, "Its result")
	NUMBER(bps, "Its rate")
	WHOLE(start_offset_ns, "How long after the first it started")
END_RECORD

RECORD(merged)
	TEXT(command, "The command that made the results")
	PART(tx, sent_sum, "What they sent together", OMIT)
	PART(rx, received_sum, "What they received together", OMIT)
	PART(tcp, tcp_sum, "Their TCP together", OMIT)
	ARRAY(hosts, merged_host, "Each result")
	WHOLE(start_skew_ns, "From the first start to the last, by the hosts' own clocks")
	NUMBER(fairness, "Jain's index of their rates; 1 is even")
END_RECORD

RECORD(batch_row)
	TEXT(file, "The file that the result came from")
	TEXT(note, "Its --note")
	CHOICE(outcome, enum outcome, outcome_names, "Its outcome; fail if the run failed, with marks or without")
	TEXT(mac, "The MAC address of its first port")
	TEXT(serial, "The serial number of that port's adapter")
	TEXT(adapter, "That adapter's name, or its driver's")
	TEXT(error, "Why it did not pass")
	NUMBER(pps, "The frame rate of the slower direction; of validate, at its best size")
	NUMBER(bps, "The same in bits on the wire, or TCP's goodput")
	NUMBER(delivered_percent, "The share of the ceiling where the limit was met")
	NUMBER(ber_below, "The bit error ratio that the error test excluded")
	CHOICE(limit, enum limit, limit_names, "What limited the traffic")
	TEXT(marks, "Its pass marks, as options")
	TEXT(date, "When it ran, in UTC")
	NUMBER(elapsed_seconds, "How long the command took")
END_RECORD

RECORD(report)
	ARRAY(batch, batch_row, "Of several results, a row for each", OMIT)
	CHOICE(worst_outcome, enum outcome, outcome_names, "That of the batch as a whole; null if no result had one", WITH(batch))
	ARRAY(results, saved, "Each saved result, whole", OMIT)
	ARRAY(changes, change, "Of two results, the headline figures that both have", OMIT)
	ARRAY(differences, difference, "Of two results, what was not the same", OMIT)
	PART(merged, merged, "With --merge, the sums; one unknown term makes a sum unknown", OMIT)
	ARRAY(warnings, line, "What makes the sums or the batch doubtful", OMIT)
END_RECORD

RECORD(failure)
	TEXT(message, "What failed, and what to try", REQUIRED)
END_RECORD

RECORD(check)
	TEXT(mark, "The option that set it, or a fault that always fails, such as integrity")
	TEXT(subject, "What it was applied to")
	NUMBER(value, "What was measured")
	NUMBER(bound, "What the mark asks for, or allows")
	TEXT(unit, "That of both: %, ns, pps, b/s or ratio; null for a count")
	CHOICE(outcome, enum outcome, outcome_names, "Whether it was met")
	TEXT(message, "Why not", OMIT)
END_RECORD

RECORD(result)
	WHOLE(schema, "The version of this format; later releases add keys within it", REQUIRED)
	TEXT(command, "The command that made the result", REQUIRED)
	FLAG(ok, "Its exit status was 0", REQUIRED)
	TEXT(version, "The release of wirerate")
	CHOICE(outcome, enum outcome, outcome_names, "Against the pass marks; with none it is null, unless a fault failed the run", WITH(date))
	ARRAY(checks, check, "Each pass mark, for each size, direction or stream", OMIT)
	PART(host, host_info, "The host that ran the command", OMIT)
	TEXT(date, "When it did, in UTC", OMIT)
	NUMBER(elapsed_seconds, "How long the command took", OMIT)
	TEXT(note, "What was given as --note", OMIT)
	TEXT(command_line, "The command that was run, quoted for a shell", OMIT)
	MAP(options, "Its options by name, with those of its profile", OMIT)
	PART(equipment, inspection, "With pass marks, --save or --html, the ports before the run", KEY("inspection"), WITH(command), .commands = " send recv tcp ")
	VARIANT(validate, validation, "validate")
	VARIANT(compare, comparison, "compare")
	VARIANT(sockets, connections, "sockets")
	VARIANT(serve, service, "serve")
	VARIANT(run, run, "send recv tcp sockets compare validate")
	VARIANT(inspect, inspection, "inspect")
	VARIANT(limits, limits, "limits")
	VARIANT(status, status, "status")
	VARIANT(stop, stopped, "stop")
	VARIANT(import, import, "import-pktgen")
	VARIANT(report, report, "report")
	PART(error, failure, "Why the command failed", OMIT)
	TEXT(file, "In a report, the file that the result came from", OMIT)
END_RECORD
