// SPDX-License-Identifier: GPL-2.0
/*
 * PCIe follows Neugebauer et al., "Understanding PCIe performance for end host
 * networking" (SIGCOMM 2018), for an 82599-like adapter with 64-bit addresses.
 * That is the low end. The high end must be a ceiling, so it leaves out what a
 * better adapter, driver or chipset can avoid.
 */
#include "model/bus.h"

#define DESCRIPTOR 16.0
#define REQUEST 24.0 /* the header of a write or a read request */
#define COMPLETION 20.0
#define SMALLEST_COMPLETION 64
#define REGISTER 4
#define FETCH_BATCH 40
#define WRITE_BACK_BATCH 8
#define INTERRUPT_BATCH 32

/* Of e1000. The 82542 has no such bits, and the quad card a bus of its own. */
#define STATUS_66_MHZ (1 << 11)
#define STATUS_64_BITS (1 << 12)
#define STATUS_PCIX (1 << 13)
#define STATUS_PCIX_CLOCK_SHIFT 14
#define I82542 0x1000
#define I82546EB_QUAD 0x101d

/* The bytes that one frame puts on each direction of a PCIe link. */
struct cost {
	double to_adapter, to_host;
};

/* Symbol times between two acknowledgements. */
static double ack_interval(const struct bus *b)
{
	double delay = b->speed_gts < 5 ? 19 : b->speed_gts < 8 ? 70 : 115;
	double tenths = b->width <= 4 ? 14 : b->width <= 8 ? 25 : 30;

	if (b->payload_bytes >= 512)
		tenths = b->width <= 8 ? 10 : 20;
	return floor((b->payload_bytes + 28) * tenths / (10 * b->width)) +
	       delay;
}

double bus_capacity_bps(const struct bus *b, bool best)
{
	/* The paper charges acknowledgements to each lane; lanes share them. */
	double acks = 16 / ack_interval(b) / (best ? b->width : 1);
	double coding = b->speed_gts < 8 ? 8.0 / 10 : 128.0 / 130;

	if (b->kind == BUS_PCI)
		return b->width_bits * b->clock_mhz * 1e6;
	/* Less acknowledgements, flow control and clock compensation. */
	return b->width * b->speed_gts * 1e9 * coding * (1 - acks - 4.0 / 1538);
}

static void add_read(struct cost *c, const struct bus *b, double completion,
		     double bytes, double frames)
{
	c->to_host += REQUEST * ceil(bytes / b->read_request_bytes) / frames;
	c->to_adapter +=
		(bytes + COMPLETION * ceil(bytes / completion)) / frames;
}

static void add_write(struct cost *c, const struct bus *b, double bytes,
		      double frames)
{
	c->to_host +=
		(bytes + REQUEST * ceil(bytes / b->payload_bytes)) / frames;
}

/* The driver writes a ring's tail and reads its head; the adapter interrupts. */
static void add_driver(struct cost *c, const struct bus *b, double per_doorbell,
		       double per_read)
{
	c->to_adapter += (REQUEST + REGISTER) / per_doorbell;
	c->to_adapter += REQUEST / per_read;
	c->to_host += (COMPLETION + REGISTER) / per_read;
	add_write(c, b, REGISTER, INTERRUPT_BATCH);
}

static void add_descriptors(struct cost *c, const struct bus *b,
			    double completion, bool batched)
{
	double fetched = batched ? FETCH_BATCH : 1;
	double written = batched ? WRITE_BACK_BATCH : 1;

	add_read(c, b, completion, DESCRIPTOR * fetched, fetched);
	add_write(c, b, DESCRIPTOR * written, written);
}

static double express_bytes(const struct bus *b, enum bus_flow flow, double len,
			    bool best)
{
	double completion =
		best ? MIN(b->payload_bytes, b->read_request_bytes) :
		       SMALLEST_COMPLETION;
	struct cost c = {};

	if (flow != BUS_RECEIVE) {
		add_read(&c, b, completion, len, 1);
		add_descriptors(&c, b, completion, true);
		if (!best)
			add_driver(&c, b, 1, 1);
	}
	if (flow != BUS_SEND) {
		add_write(&c, b, len, 1);
		add_descriptors(&c, b, completion, best);
		if (!best)
			add_driver(&c, b, INTERRUPT_BATCH, WRITE_BACK_BATCH);
	}
	return isnan(c.to_host) ? NAN : fmax(c.to_adapter, c.to_host);
}

/*
 * A frame is its bursts of data and two of a descriptor. Each burst spends
 * clocks on arbitration, its address and waiting. The figures are assumptions.
 */
static double parallel_bytes(const struct bus *b, enum bus_flow flow,
			     double len, bool best)
{
	double burst = best ? 4096 : 512, clocks = best ? 4 : 16;
	double idle = (ceil(len / burst) + 2) * clocks * b->width_bits / 8;

	return (len + 2 * DESCRIPTOR + idle) * (flow == BUS_BOTH ? 2 : 1);
}

double bus_pps(const struct bus *b, enum bus_flow flow, double size, bool best)
{
	double len = size - WR_FCS_LEN, bytes = bus_capacity_bps(b, best) / 8;

	if (b->kind == BUS_PCI)
		return bytes / parallel_bytes(b, flow, len, best);
	return bytes / express_bytes(b, flow, len, best);
}

struct bus bus_at_best(const struct slot *slot)
{
	const struct bridge *above = &slot->narrowest_bridge;
	struct bus bus = slot->link;

	if (above->speed_gts * above->width < bus.speed_gts * bus.width) {
		bus.speed_gts = above->speed_gts;
		bus.width = above->width;
	}
	if (isnan(bus.width_bits * bus.clock_mhz)) {
		bus.width_bits = slot->max_width_bits;
		bus.clock_mhz = slot->max_clock_mhz;
	}
	if (isnan(bus.payload_bytes)) {
		bus.payload_bytes = 512;
		bus.read_request_bytes = 4096;
	}
	return bus;
}

void bus_of_e1000(struct slot *slot, u32 status, u16 device)
{
	static const double extended_mhz[] = { 200.0 / 3, 100, 400.0 / 3, NAN };
	bool extended = status & STATUS_PCIX;

	/* All ones is an adapter that does not answer. */
	if (status == UINT32_MAX || device == I82542)
		return;
	set_text(&slot->mode, extended ? "pci-x" : "pci");
	slot->width_bits = status & STATUS_64_BITS ? 64 : 32;
	if (device == I82546EB_QUAD)
		slot->clock_mhz = extended ? 120 : 200.0 / 3;
	else if (extended)
		slot->clock_mhz =
			extended_mhz[status >> STATUS_PCIX_CLOCK_SHIFT & 3];
	else
		slot->clock_mhz = status & STATUS_66_MHZ ? 200.0 / 3 :
							   100.0 / 3;
}

struct fmt fmt_bus(const struct bus *b)
{
	struct fmt f = { "unknown" };

	if (b->kind == BUS_PCI && b->width_bits > 0 && b->clock_mhz > 0)
		snprintf(f.s, sizeof(f.s), "PCI %g bits at %g MHz",
			 b->width_bits, floor(b->clock_mhz));
	else if (b->speed_gts > 0 && b->width > 0)
		snprintf(f.s, sizeof(f.s), "PCIe %g GT/s x%g", b->speed_gts,
			 b->width);
	return f;
}
