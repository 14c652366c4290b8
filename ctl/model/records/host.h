/* SPDX-License-Identifier: GPL-2.0 */
/* A host and its ports: what they are, and what they did. */

RECORD(host_info)
	TEXT(name, "The host's name")
	TEXT(kernel, "Its kernel's release")
	WHOLE(cpus, "Its CPUs that are online")
	TEXT(cpu_model, "Their make and model")
END_RECORD

RECORD(counters)
	WHOLE(tx_frames, "Frames sent")
	WHOLE(tx_bytes, "Bytes sent; Intel adapters count the FCS, and software devices do not")
	WHOLE(rx_frames, "Frames received")
	WHOLE(rx_bytes, "Bytes received")
	WHOLE(rx_missed, "Frames that the driver calls missed")
	WHOLE(rx_no_buffer, "Times that an Intel adapter found a ring empty; such a frame may wait and still arrive")
	WHOLE(rx_overruns, "All the frames that the adapter dropped for want of room; null if rx_missed is only a lower bound")
	WHOLE(rx_errors, "Frames received with any error")
	WHOLE(rx_crc_errors, "Frames received with a bad CRC")
	WHOLE(rx_dropped, "Received frames that the host dropped, those of unknown protocols included; on ice and sfc, also those of full rings")
	WHOLE(tx_errors, "Frames that could not be sent")
	WHOLE(tx_dropped, "Frames that the host dropped instead of sending")
	WHOLE(rx_pause, "Pause frames received, XON and XOFF together")
	WHOLE(tx_pause, "Pause frames sent")
	FLAG(lagging, "The driver fetches these from the adapter only once a second", OMIT)
END_RECORD

RECORD(qdiscs)
	WHOLE(frames, "Frames that the host's stack sent through them")
	WHOLE(drops, "Packets that they dropped, but for netem, which stands for a path")
	WHOLE(filtered, "Packets that tc dropped as they came in")
	TEXT(shaper, "The kind of a qdisc that limits the rate")
	NUMBER(shaper_bps, "Its rate, if it is a tbf at the root")
	WHOLE(passed, "Frames that got through to the port's driver, or to those under it", OMIT)
	WHOLE(throttled, "Times that it kept a packet waiting")
END_RECORD

RECORD(core_load)
	WHOLE(cpu, "The CPU's number")
	NUMBER(busy_percent, "Its time that was not idle")
	NUMBER(user_percent, "Its time in programs")
	NUMBER(system_percent, "Its time in the kernel, for programs")
	NUMBER(softirq_percent, "Its time in deferred interrupt work, such as networking")
	NUMBER(irq_percent, "Its time in interrupts")
	NUMBER(steal_percent, "Its time that a hypervisor took")
END_RECORD

RECORD(load)
	ARRAY(cores, core_load, "Each CPU; not in intervals", OMIT)
	PART(busiest, core_load, "The CPU with the least idle time")
	NUMBER(mean_percent, "The mean load of all CPUs")
	NUMBER(busy_seconds, "The busy time of all CPUs together")
	NUMBER(process_seconds, "The CPU time of the measuring process")
	NUMBER(interrupts_per_second, "All the host's interrupts")
	MEMBER(int of_test) /* it is of a whole TCP test */
	NUMBER(ns_per_byte, "Busy time for each byte moved", WHEN(of_test, true))
	NUMBER(ns_per_transaction, "Busy time for each transaction", WHEN(of_test, true))
END_RECORD

RECORD(stack_counters)
	WHOLE(prune_calls, "Times that a receive queue was over its limit")
	WHOLE(pruned_packets, "Packets dropped to bring one under it")
	WHOLE(collapsed_packets, "Packets copied together to save memory")
	WHOLE(receive_queue_drops, "Packets dropped at a full receive queue")
	WHOLE(backlog_drops, "Packets dropped at a busy socket's backlog")
	WHOLE(zero_windows, "Times that a window of zero was advertised")
	WHOLE(timeouts, "Retransmission timeouts")
	WHOLE(listen_drops, "Connections that a listener dropped")
	WHOLE(memory_pressures, "Times that TCP as a whole ran short of memory")
	WHOLE(checksum_errors, "Packets with a bad IP or TCP checksum")
END_RECORD

RECORD(bus)
	CHOICE(kind, enum bus_kind, bus_names, "PCI, which includes PCI-X, or PCIe", OMIT)
	WHOLE(width_bits, "The width of a PCI bus", WHEN(kind, BUS_PCI))
	NUMBER(clock_mhz, "Its clock", WHEN(kind, BUS_PCI))
	NUMBER(speed_gts, "The speed of each lane of a PCIe link", WHEN(kind, BUS_PCIE))
	WHOLE(width, "Its lanes", WHEN(kind, BUS_PCIE))
	WHOLE(payload_bytes, "Its max payload", WHEN(kind, BUS_PCIE))
	WHOLE(read_request_bytes, "Its max read request", WHEN(kind, BUS_PCIE))
END_RECORD

RECORD(estimate)
	NUMBER(low, "With the least that an adapter and a chipset may do")
	NUMBER(high, "With the best")
END_RECORD

RECORD(bridge)
	TEXT(address, "The bridge's PCI address")
	INLINE(link, bus)
END_RECORD

RECORD(aer)
	WHOLE(correctable, "Errors that the hardware corrected, since boot")
	WHOLE(non_fatal, "Errors that spoiled one transfer")
	WHOLE(fatal, "Errors that made the link unreliable")
END_RECORD

RECORD(slot)
	TEXT(address, "The adapter's PCI address")
	TEXT(label, "The slot's name or number, as the firmware gives it")
	FLAG(virtual_function, "It is a virtual function of an adapter")
	WHOLE(ports, "The ports that share the bus")
	INLINE(link, bus)
	TEXT(mode, "pci or pci-x; only e1000 tells", WHEN(kind, BUS_PCI))
	WHOLE(max_width_bits, "The width that a PCI adapter could use", WHEN(kind, BUS_PCI))
	NUMBER(max_clock_mhz, "The clock that it could use", WHEN(kind, BUS_PCI))
	NUMBER(max_speed_gts, "The speed that a PCIe adapter could use", WHEN(kind, BUS_PCIE))
	WHOLE(max_width, "The lanes that it could use", WHEN(kind, BUS_PCIE))
	WHOLE(max_payload_bytes, "The max payload that it could use", WHEN(kind, BUS_PCIE))
	ARRAY(errors, line, "The error flags that are set; null if they cannot be read", OR_NULL)
	TEXT(aspm, "The link's sleep states that are on, or off", WHEN(kind, BUS_PCIE))
	PART(aer, aer, "The adapter's Advanced Error Reporting", WHEN(kind, BUS_PCIE))
	PART(bridge_aer, aer, "That of the bridge above it", WHEN(kind, BUS_PCIE))
	PART(narrowest_bridge, bridge, "The slowest link on the way to the CPU")
	MAYBE(built_in, "It reports a dummy link from inside a chipset: the X552, X553, X722, I354, or any port too fast for its 2.5 GT/s x1", OMIT)
END_RECORD

RECORD(adapter)
	TEXT(name, "Its maker and model")
	TEXT(id, "Its PCI vendor and device")
	WHOLE(revision, "Its revision")
	TEXT(serial, "Its PCIe device serial number, which only root can read")
END_RECORD

RECORD(rings)
	WHOLE(rx, "The descriptors of a receive ring")
	WHOLE(rx_max, "The most that it could have")
	WHOLE(tx, "The descriptors of a transmit ring")
	WHOLE(tx_max, "The most that it could have")
END_RECORD

RECORD(pause)
	MAYBE(rx, "It obeys pause frames")
	MAYBE(tx, "It sends them")
	MAYBE(autoneg, "That is negotiated")
END_RECORD

RECORD(moderation)
	WHOLE(rx_usecs, "The longest wait for a receive interrupt; null in an adaptive mode")
	WHOLE(tx_usecs, "The same for a transmit interrupt")
	MAYBE(adaptive, "The driver varies the wait")
	WHOLE(rx_mode, "The number of the driver's adaptive mode for receiving: 1 on ixgbe, 1 or 3 on igb and igc, and also 4 on e1000 and e1000e")
	WHOLE(tx_mode, "The same for sending")
END_RECORD

RECORD(eee)
	MAYBE(enabled, "Energy-Efficient Ethernet is allowed")
	MAYBE(active, "It is in use")
END_RECORD

RECORD(offloads)
	MAYBE(rx, "Receive checksums")
	MAYBE(tx, "Transmit checksums")
	MAYBE(sg, "Scatter and gather")
	MAYBE(tso, "TCP segmentation by the adapter")
	MAYBE(gso, "Segmentation by the kernel")
	MAYBE(gro, "Joining of received segments by the kernel")
	MAYBE(lro, "The same by the adapter")
END_RECORD

RECORD(irq)
	WHOLE(irq, "The interrupt's number")
	WHOLE(cpu, "The one CPU on which it fires")
	WHOLE(numa_node, "That CPU's NUMA node")
END_RECORD

RECORD(finding)
	TEXT(id, "The kind of finding, such as narrow-slot", REQUIRED)
	TEXT(message, "What was found", REQUIRED)
	TEXT(advice, "A command or a change that would mend it")
	FLAG(fatal, "It arose during the run, and fails it", OMIT)
END_RECORD

/* It owns no memory, so it may be assigned. */
RECORD(link_modes)
	NUMBER(best_bps, "The highest speed that it advertises, and its link partner if that is known", OMIT)
	FLAG(fibre, "Its medium is fibre", OMIT)
	FLAG(is_virtual, "No wire lies under it, so its speed means nothing", KEY("virtual"), OMIT)
END_RECORD

RECORD(inspected_port)
	TEXT(dev, "The port", REQUIRED)
	PART(host, host_info, "Its host")
	TEXT(mac, "Its MAC address")
	TEXT(driver, "Its driver", REQUIRED)
	TEXT(firmware, "The adapter's firmware")
	FLAG(up, "The port is up")
	FLAG(carrier, "It has a carrier")
	NUMBER(link_bps, "Its speed", REQUIRED)
	INLINE(modes, link_modes)
	WHOLE(carrier_changes, "Times that its carrier has come or gone", OMIT)
	TEXT(duplex, "full or half")
	WHOLE(mtu, "Its MTU")
	WHOLE(tx_queues, "Its transmit queues in use")
	WHOLE(rx_queues, "Its receive queues in use")
	PART(rings, rings, "The sizes of its rings")
	PART(pause, pause, "Its flow control")
	PART(moderation, moderation, "Its interrupt moderation")
	PART(eee, eee, "Its Energy-Efficient Ethernet")
	PART(offloads, offloads, "Which offloads are on, as ethtool -K names them", KEEP)
	TEXT(cpu_governor, "performance if every CPU has that, and else one that does not")
	WHOLE(numa_node, "The adapter's NUMA node")
	ARRAY(irqs, irq, "Its first 256 interrupts")
	PART(counters, counters, "Its totals since the driver was loaded", KEEP)
	ARRAY(unread, line, "What could not be read, and why")
	PART(adapter, adapter, "The PCI device")
	PART(bus, slot, "Its place on the bus", REQUIRED)
	TEXT(iommu, "How the IOMMU treats its DMA: off, passthrough, lazy or strict")
	ARRAY(findings, finding, "Settings and faults that may cost speed", REQUIRED)
END_RECORD

RECORD(inspection)
	ARRAY(ports, inspected_port, "Each port, as inspect describes it", OMIT, REQUIRED)
END_RECORD
