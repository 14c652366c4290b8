// SPDX-License-Identifier: GPL-2.0
/*
 * The control side of a port: PCI configuration, registers, interrupts and time.
 */
#include <stdlib.h>
#include <string.h>

#include "port.h"

enum {
	CFG_COMMAND = 0x04,
	CFG_BAR0 = 0x10,
	CFG_PM = 0x40,
	CFG_PCIE = 0xa0, /* the driver has this offset built in */

	/*
	 * Not on real hardware: these, and the knobs of options.c, let the
	 * guest change the wire and read the counts with setpci.
	 */
	CFG_KNOB_NUMBER = 0x48, /* chooses the knob ... */
	CFG_KNOB = 0x4c, /* ... that a write here sets */
	CFG_COUNT_NUMBER = 0x54, /* a write copies that count ... */
	CFG_COUNT = 0x58, /* ... to these 64 bits */
	CFG_SINK = 0xf4,
	CFG_UNPLUGGED = 0xf5,
	CFG_QUEUES_ENABLED = 0xf6,
	CFG_BROKEN_RULES = 0xf7, /* a bit each; any write clears them */

	COMMAND_MASTER = 4,
	CFG_TIMEOUT =
		CFG_PCIE + 0x28, /* for completions, in the low four bits */
	CFG_RESET = CFG_PCIE + 0x09, /* the top byte of the device control */
	CFG_DEVICE_STATUS = CFG_PCIE + 0x0a, /* writing a one clears a flag */
	RESET_FUNCTION = 0x80,
	MSIX_MASK_ALL = 0x40, /* in the top byte of the message control word */
	MSIX_ENABLE = 0x80,
	MSIX_PBA = 0x2000,
};

/*
 * The driver reads the table size at a fixed offset that depends on the chip.
 */
static unsigned int msix_capability(const struct nic *n)
{
	return n->is_82599 ? 0x70 : 0x60;
}

bool port_is_master(const struct nic *n)
{
	return n->config[CFG_COMMAND] & COMMAND_MASTER;
}

/* The low end of the completion timeout's range, and 1 ms for the short ones. */
int64_t port_slowest_read_ns(const struct nic *n)
{
	static const int64_t ms[16] = {
		[0x5] = 16,   [0x6] = 65,   [0x9] = 260,
		[0xa] = 1000, [0xd] = 4000, [0xe] = 17000,
	};

	return (ms[n->config[CFG_TIMEOUT] & 0xf] ?: 1) * 1000000;
}

bool port_dma(struct nic *n, uint64_t addr, void *buf, size_t len,
	      bool to_guest)
{
	if (port_is_master(n) && n->host->dma(n->ctx, addr, buf, len, to_guest))
		return true;
	fprintf(stderr,
		"ixgbe-model: port %u: DMA %s of %zu bytes at %#llx failed\n",
		n->index, to_guest ? "write" : "read", len,
		(unsigned long long)addr);
	return false;
}

/* ---- Interrupts ---- */

static void msix_deliver(struct nic *n)
{
	if ((n->config[msix_capability(n) + 3] &
	     (MSIX_ENABLE | MSIX_MASK_ALL)) != MSIX_ENABLE)
		return;
	for (uint64_t left = n->msix_pending; left; left &= left - 1) {
		unsigned int v = __builtin_ctzll(left);

		if (n->msix[v].masked & 1)
			continue;
		n->msix_pending &= ~(1ull << v);
		port_dma(n,
			 (uint64_t)n->msix[v].addr_hi << 32 |
				 n->msix[v].addr_lo,
			 &n->msix[v].data, 4, true);
	}
}

void port_queue_event(struct nic *n, unsigned int queue, bool tx)
{
	uint8_t entry = reg_byte(n, IVAR + (n->is_82599 ? 2 * queue + tx :
							  64 * tx + queue));

	if (entry & IVAR_VALID)
		n->cause |= 1ull << entry % VECTORS;
}

/*
 * Sends every interrupt that is due. Returns when the next throttled one will
 * be.
 */
static int64_t interrupts_advance(struct nic *n, int64_t now)
{
	uint64_t auto_mask = REG(n, EIAM) & EICR_QUEUES;
	int64_t next = NEVER;

	auto_mask |= REG(n, EIAM_EX) | (uint64_t)REG(n, EIAM_EX + 4) << 32;
	for (uint64_t left = n->cause & n->enabled; left; left &= left - 1) {
		unsigned int v = __builtin_ctzll(left);
		uint64_t bit = 1ull << v;

		if (now < n->quiet_until[v]) {
			if (n->quiet_until[v] < next)
				next = n->quiet_until[v];
			continue;
		}
		n->quiet_until[v] =
			now + 256 * (REG(n, eitr(v)) &
				     (n->is_82599 ? 0xff8 : 0xffff));
		n->msix_pending |= bit;
		n->cause &= ~bit;
		if (REG(n, GPIE) & GPIE_EIAME)
			n->enabled &= ~(auto_mask & bit);
	}

	if (n->other_cause & n->other_enabled && !n->other_sent) {
		uint8_t entry =
			reg_byte(n, n->is_82599 ? IVAR_MISC + 1 : IVAR + 97);

		if (entry & IVAR_VALID) {
			n->msix_pending |= 1ull << entry % VECTORS;
			n->other_sent = true;
		}
	}
	msix_deliver(n);
	return next;
}

/* ---- Time ---- */

/* Interrupts for what has happened, and an alarm for what will. */
static void settle_port(struct nic *n, int64_t now)
{
	int64_t next =
		earlier(interrupts_advance(n, now), schedule_alarm(n, now));

	if (next < n->alarm) {
		n->alarm = next;
		n->host->alarm(n->ctx, next);
	}
}

static void settle(struct nic *n, int64_t now)
{
	settle_port(n, now);
	if (n->peer)
		settle_port(n->peer, now);
}

/* Brings both directions of the cable up to the present, which it returns. */
static int64_t catch_up(struct nic *n)
{
	int64_t now = n->host->now(n->ctx);

	schedule_advance(n, now);
	return now;
}

void nic_run(struct nic *n)
{
	n->alarm = NEVER;
	settle(n, catch_up(n));
}

/* ---- Registers ---- */

static void mac_reset(struct nic *n)
{
	/* Nothing says that this reset clears the filters, so here it does not. */
	memset(n->regs, 0, SAQF(0));
	memset(&REG(n, L34T_IMIR(FILTERS)), 0,
	       sizeof(n->regs) - L34T_IMIR(FILTERS));
	REG(n, SECRXCTRL) = SECRXCTRL_OFF;
	n->rx_switching = 0;
	n->rx_late = 0;
	n->cause = 0;
	n->enabled = 0;
	n->tx_waiting = 0;
	n->tx_switching = 0;
	n->tx_late = 0;
	n->unannounced_reset = false;
	n->other_cause = 0;
	n->other_enabled = 0;
	n->other_sent = false;
	n->paused_until = 0;
	n->xoff_sent = false;
	rx_discard(n);

	REG(n, HLREG0) = HLREG0_DEFAULT;
	REG(n, MAXFRS) = 1518 << 16;
	REG(n, RXPBSIZE) = RX_FIFO_BYTES;
	REG(n, AUTOC) = AUTOC_10G_CX4;
	/*
	 * The driver takes its address from the first filter:
	 * 02:00:00:00:98:<port>.
	 */
	REG(n, RAL(0)) = 0x02;
	REG(n, RAH(0)) = RAH_VALID | n->index << 8 | 0x98;
}

static bool clears_on_read(uint32_t offset)
{
	return (offset >= STATS_FIRST && offset <= STATS_LAST) ||
	       offset == QPRDC || offset == LXONRXC || offset == LXOFFRXC ||
	       offset == LXONRXCNT || offset == LXOFFRXCNT;
}

static uint32_t link_speed_bits(const struct nic *n)
{
	if (link_mbps(n) >= 10000)
		return LINKS_10G;
	if (!n->is_82599)
		return 0;
	return link_mbps(n) >= 1000 ? LINKS_1G_82599 : LINKS_100M_82599;
}

/* The 82599 has registers for twice the queues of its plain layout. */
static bool is_tx_ring(const struct nic *n, uint32_t offset)
{
	return offset >= TX_RING(0) &&
	       offset < TX_RING(n->is_82599 ? 2 * QUEUES : QUEUES);
}

static uint32_t reg_read(struct nic *n, uint32_t offset)
{
	uint32_t value = REG(n, offset);

	if (is_tx_ring(n, offset))
		return queue_read(n, offset);
	if (offset - RX_RING(0) < 0x40 * QUEUES && offset % 0x40 == RING_CTL &&
	    !n->is_82599 && !n->link_up)
		return value & ~RING_ENABLE;
	switch (offset) {
	case STATUS:
		return (n->index & 1) << 2;
	case LINKS:
		return n->link_up ? LINKS_UP | link_speed_bits(n) : 0;
	case EEC:
		return eeprom_pins_read(n);
	case FWSM:
		return FWSM_VALID;
	case MSRWD: /* CX4 has no PHY, so MDIO floats high */
		return 0xffff0000;
	case ANLP1: /* negotiation has left its first state */
		return 1 << 16;
	case SECTXSTAT:
	case SECRXSTAT: /* ready */
		return 1;
	case EIMS:
		return n->other_enabled | (n->enabled & EICR_QUEUES);
	case EICS:
	case EICR:
		value = n->other_cause | (n->cause & EICR_QUEUES);
		if (offset == EICR) {
			n->other_cause = 0;
			n->other_sent = false;
		}
		return value;
	}
	if (clears_on_read(offset))
		REG(n, offset) = 0;
	return value;
}

/*
 * Handles the registers that set or clear interrupt bits; false for any other.
 */
static bool interrupt_write(struct nic *n, uint32_t offset, uint32_t value)
{
	uint64_t wide = (uint64_t)value << (offset & 4 ? 32 : 0);
	uint64_t queues = value & EICR_QUEUES;
	uint32_t others = value & ~EICR_QUEUES;

	switch (offset) {
	case EICR:
		n->cause &= ~queues;
		n->other_cause &= ~others;
		n->other_sent = false;
		return true;
	case EICS:
		n->cause |= queues;
		n->other_cause |= others;
		return true;
	case EIMS:
		n->enabled |= queues;
		n->other_enabled |= others;
		return true;
	case EIMC:
		n->enabled &= ~queues;
		n->other_enabled &= ~others;
		return true;
	case EICS_EX:
	case EICS_EX + 4:
		n->cause |= wide;
		return true;
	case EIMS_EX:
	case EIMS_EX + 4:
		n->enabled |= wide;
		return true;
	case EIMC_EX:
	case EIMC_EX + 4:
		n->enabled &= ~wide;
		return true;
	}
	return false;
}

static void reg_write(struct nic *n, uint32_t offset, uint32_t value,
		      int64_t now)
{
	bool rx_ring = offset >= RX_RING(0) && offset < RX_RING(QUEUES);

	if (interrupt_write(n, offset, value))
		return;
	if (is_tx_ring(n, offset)) {
		queue_write(n, offset, value, now);
		schedule_advance(n, now);
		return;
	}

	/* Whatever the driver starts and then polls for is finished at once. */
	switch (offset) {
	case CTRL:
		if (value & CTRL_RESETS) {
			mac_reset(n);
			link_restart(n, now);
			schedule_advance(n, now);
			return;
		}
		break;
	case EEC:
		eeprom_pins_write(n, value);
		break;
	case EERD:
		value = (uint32_t)n->eeprom[value >> 2 & 0xff] << 16 |
			(value & 0xfffc) | EERD_DONE;
		break;
	case MSCA:
		value &= ~MSCA_BUSY;
		break;
	case AUTOC:
		value &= ~AUTOC_RESTART;
		break;
	case FDIRCTRL:
		value |= FDIRCTRL_DONE;
		break;
	case FDIRCMD:
		value &= ~3u;
		break;
	}
	if (rx_ring && offset % 0x40 == RING_CTL)
		value &= ~RING_FLUSH;
	REG(n, offset) = rx_queue_write(n, offset, value, now);

	if (rx_ring || offset == RXCTRL ||
	    (offset >= srrctl(0) && offset <= srrctl(15)))
		rx_resume(n, now);
}

uint32_t nic_bar_read(struct nic *n, int bar, uint32_t offset)
{
	if (n->removed)
		return ~0u;
	if (bar == NIC_REG_BAR) {
		int64_t now = catch_up(n);
		uint32_t value = reg_read(n, offset);

		settle(n, now);
		return value;
	}
	if (offset < sizeof(n->msix))
		return ((uint32_t *)n->msix)[offset / 4];
	if (offset == MSIX_PBA || offset == MSIX_PBA + 4)
		return n->msix_pending >> 8 * (offset - MSIX_PBA);
	return 0;
}

void nic_bar_write(struct nic *n, int bar, uint32_t offset, uint32_t value)
{
	int64_t now = catch_up(n);

	if (n->removed)
		return;
	if (bar == NIC_REG_BAR)
		reg_write(n, offset, value, now);
	else if (offset < sizeof(n->msix))
		((uint32_t *)n->msix)[offset / 4] = value;
	settle(n, now);
}

/* ---- PCI configuration space ---- */

static void config_define(struct nic *n, unsigned int addr, int len,
			  uint32_t value, uint32_t writable)
{
	memcpy(n->config + addr, &value, len);
	memcpy(n->config_writable + addr, &writable, len);
}

static void config_reset(struct nic *n)
{
	unsigned int msix = msix_capability(n),
		     link = n->pcie_width << 4 | n->pcie_gen;
	uint32_t id = (n->is_82599 ? 0x10f9 : 0x10ec) << 16 | 0x8086;

	config_define(n, 0x00, 4, id, 0);
	config_define(n, CFG_COMMAND, 2, 0, 0x0546);
	config_define(n, 0x06, 2, 0x0010, 0); /* has capabilities */
	config_define(n, 0x08, 4, 0x02000001, 0); /* Ethernet, revision 1 */
	config_define(n, 0x0c, 4, 0x00800000, 0xff); /* multi-function */
	config_define(n, CFG_BAR0 + 4 * NIC_REG_BAR, 4, 0, -NIC_REG_BAR_SIZE);
	config_define(n, CFG_BAR0 + 4 * NIC_MSIX_BAR, 4, 0, -NIC_MSIX_BAR_SIZE);
	config_define(n, 0x2c, 4, id, 0); /* subsystem */
	config_define(n, 0x34, 1, CFG_PM, 0);

	config_define(n, CFG_PM, 4, 3 << 16 | msix << 8 | 0x01, 0);
	config_define(n, CFG_PM + 4, 2, 0x0008,
		      3); /* D3 to D0 keeps the state */

	config_define(n, msix, 2, CFG_PCIE << 8 | 0x11, 0);
	config_define(n, msix + 2, 2, (n->is_82599 ? 64 : 18) - 1,
		      (MSIX_ENABLE | MSIX_MASK_ALL) << 8);
	config_define(n, msix + 4, 4, NIC_MSIX_BAR, 0);
	config_define(n, msix + 8, 4, MSIX_PBA | NIC_MSIX_BAR, 0);

	config_define(n, CFG_PCIE, 4, 2 << 16 | 0x10,
		      0); /* version 2 endpoint */
	/* Payloads up to 256 bytes. Only the 82599 can reset one function. */
	config_define(n, CFG_PCIE + 0x04, 4, (n->is_82599 ? BIT(28) : 0) | 1,
		      0);
	config_define(n, CFG_PCIE + 0x08, 2, 0x2000,
		      0x7fff); /* device control */
	/*
	 * The link can do what the chip can, and has trained to what the
	 * options say.
	 */
	config_define(n, CFG_PCIE + 0x0c, 4, 8 << 4 | (n->is_82599 ? 2 : 1), 0);
	config_define(n, CFG_PCIE + 0x10, 4, link << 16, 0xff);
	config_define(n, CFG_TIMEOUT, 2, 0, 0x1f);

	for (unsigned int k = 0; k < FIRST_NUMBERED_KNOB; k++)
		config_define(n, knob_specs[k].address, 4, n->knob[k], ~0u);
	config_define(n, CFG_KNOB_NUMBER, 1, 0, 0xff);
	config_define(n, CFG_SINK, 1, n->sink, 1);
	config_define(n, CFG_UNPLUGGED, 1, n->unplugged, 1);
}

uint32_t nic_config_read(struct nic *n, uint32_t addr, int len)
{
	uint32_t value = 0;

	if (n->removed)
		return ~0u >> (32 - 8 * len);
	if (addr / 4 == CFG_QUEUES_ENABLED / 4) {
		settle(n, catch_up(n));
		n->config[CFG_QUEUES_ENABLED] = queues_enabled(n);
		n->config[CFG_BROKEN_RULES] = n->broken_rules;
	}
	if (addr / 4 == CFG_DEVICE_STATUS / 4)
		n->config[CFG_DEVICE_STATUS] = n->pcie_status;
	if (addr + len <= sizeof(n->config))
		memcpy(&value, n->config + addr, len);
	return value;
}

/* No driver has asked for this one, so none can know to keep off the rings. */
static void function_reset(struct nic *n)
{
	int64_t now = catch_up(n);

	nic_power_on(n);
	n->unannounced_reset = true;
	link_restart(n, now);
	schedule_advance(n, now);
	settle(n, now);
}

/* This returns every register to its first value, as a loss of power does. */
void nic_bus_reset(struct nic *n)
{
	memset(&REG(n, FTQF(0)), 0, FILTERS * sizeof(uint32_t));
	function_reset(n);
}

void port_set_removed(struct nic *n, bool removed)
{
	catch_up(n);
	n->removed = removed;
	nic_bus_reset(n);
}

static void set_numbered_knob(struct nic *n, uint32_t value)
{
	unsigned int k = FIRST_NUMBERED_KNOB + n->config[CFG_KNOB_NUMBER];

	if (k < KNOBS)
		faults_set(n, k, earlier(value, knob_specs[k].max));
}

void nic_config_write(struct nic *n, uint32_t addr, uint32_t value, int len)
{
	int64_t now = catch_up(n);
	uint32_t speed = n->knob[KNOB_LINK];
	bool was_plugged = cable_plugged(n);

	if (n->removed)
		return;
	if (n->is_82599 && CFG_RESET - addr < (uint32_t)len &&
	    value >> 8 * (CFG_RESET - addr) & RESET_FUNCTION) {
		function_reset(n);
		return;
	}
	if (CFG_DEVICE_STATUS - addr < (uint32_t)len)
		n->pcie_status &= ~(value >> 8 * (CFG_DEVICE_STATUS - addr));
	if (addr == CFG_KNOB)
		set_numbered_knob(n, value);
	if (addr == CFG_BROKEN_RULES)
		n->broken_rules = 0;
	if (addr == CFG_COUNT_NUMBER) {
		uint64_t count = value < COUNTS ? n->count[value] : UINT64_MAX;

		memcpy(n->config + CFG_COUNT, &count, sizeof(count));
	}
	for (; len && addr < sizeof(n->config); len--, addr++, value >>= 8)
		n->config[addr] ^= (n->config[addr] ^ value) &
				   n->config_writable[addr];

	for (unsigned int k = 0; k < FIRST_NUMBERED_KNOB; k++)
		n->knob[k] = nic_config_read(n, knob_specs[k].address, 4);
	n->sink = n->config[CFG_SINK];
	n->unplugged = n->config[CFG_UNPLUGGED];
	if (cable_plugged(n) && !was_plugged)
		link_restart(n, now);
	if (n->knob[KNOB_LINK] != speed) {
		n->other_cause |= EICR_LSC;
		if (n->peer)
			n->peer->other_cause |= EICR_LSC;
	}
	schedule_advance(n, now);
	settle(n, now);
}

/* ---- Life cycle ---- */

struct nic *nic_new(const struct nic_host *host, void *ctx)
{
	static struct nic *previous;
	struct nic *n = calloc(1, sizeof(*n));

	if (!n)
		abort();
	n->host = host;
	n->ctx = ctx;
	n->index = previous ? previous->index + 1 : 0;
	if (n->index & 1) {
		n->peer = previous;
		previous->peer = n;
	}
	for (unsigned int k = 0; k < KNOBS; k++)
		n->knob[k] = knob_specs[k].usual;
	n->random = n->index;
	n->tick_ns = 10000;
	n->pcie_width = 8;
	n->snaplen = MAX_SNAPLEN;
	n->alarm = NEVER;
	previous = n;
	return n;
}

void nic_power_on(struct nic *n)
{
	if (!n->pcie_gen)
		n->pcie_gen = n->is_82599 ? 2 : 1;
	eeprom_init(n);
	for (unsigned int v = 0; v < VECTORS; v++)
		n->msix[v].masked = 1;
	n->msix_pending = 0;
	config_reset(n);
	mac_reset(n);
}
