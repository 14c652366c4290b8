/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a bus can carry, by a model. Pure arithmetic; NAN in gives NAN out. How
 * a chipset splits transfers cannot be read from it, so each figure is a range.
 */
#ifndef WR_BUS_H
#define WR_BUS_H

#include "cli/format.h"

struct bus {
	bool parallel; /* PCI or PCI-X */
	double bits, mhz;
	double gts, lanes, payload, read_request; /* PCIe */
	bool extended; /* a parallel bus is known to run as PCI-X */
};

enum bus_flow {
	BUS_SEND,
	BUS_RECEIVE,
	BUS_BOTH,
	BUS_FLOWS
};

extern const char *const bus_flow_names[BUS_FLOWS];

/* PCIe has this each way; the two ways of a parallel bus share it. */
double bus_capacity_bps(const struct bus *bus, bool best);
/* Frames a second, each way, for a whole card. @size includes the FCS. */
double bus_pps(const struct bus *bus, enum bus_flow flow, double size,
	       bool best);

/* The bus that an e1000 with this PCI device ID reports in its STATUS. */
struct bus bus_of_e1000(u32 status, u16 device);

/* Sets the keys of @o that describe @bus. */
void bus_put(json_object *o, const struct bus *bus);
/* The bus that those keys describe. */
struct bus bus_get(json_object *o);
/* "PCIe 2.5 GT/s x8" or "PCI 64 bits at 66 MHz", from the keys of bus_put(). */
struct fmt fmt_bus(json_object *bus);

#endif
