/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a bus can carry, by a model. Pure arithmetic; NAN in gives NAN out. How
 * a chipset splits transfers cannot be read from it, so each figure is a range.
 */
#ifndef WR_BUS_H
#define WR_BUS_H

#include "base/format.h"
#include "model/model.h"

/* PCIe has this each way; the two ways of a parallel bus share it. */
double bus_capacity_bps(const struct bus *bus, bool best);
/* Frames a second, each way, for a whole card. @size includes the FCS. */
double bus_pps(const struct bus *bus, enum bus_flow flow, double size,
	       bool best);

/* The narrowest link, with the best settings where the real ones are unknown. */
struct bus bus_at_best(const struct slot *slot);
/* Takes the mode that an e1000 with this PCI device ID reports in its STATUS. */
void bus_of_e1000(struct slot *slot, u32 status, u16 device);
/* "PCIe 2.5 GT/s x8" or "PCI 64 bits at 66 MHz". */
struct fmt fmt_bus(const struct bus *bus);

#endif
