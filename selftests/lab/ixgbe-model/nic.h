/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One port of an Intel 82598 or 82599 CX4 adapter, as far as Linux's ixgbe
 * driver can tell. The model knows nothing of the emulator: a front end feeds
 * it bus accesses and lends it DMA, a clock and one alarm.
 *
 * Calls must not overlap, even on different ports. Hosts are little-endian.
 */
#ifndef NIC_H
#define NIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	NIC_REG_BAR = 0,
	NIC_REG_BAR_SIZE = 0x20000,
	NIC_MSIX_BAR = 3,
	NIC_MSIX_BAR_SIZE = 0x4000,
};

struct nic;

struct nic_host {
	/*
	 * Moves bytes to or from the guest; false if the bus refused. MSI-X
	 * uses it too.
	 */
	bool (*dma)(void *ctx, uint64_t addr, void *buf, size_t len,
		    bool to_guest);
	/* Guest time in nanoseconds. */
	int64_t (*now)(void *ctx);
	/* Asks for nic_run() at that time, in place of any earlier request. */
	void (*alarm)(void *ctx, int64_t when);
};

/*
 * Ports are cabled in the order they are made: first to second, third to
 * fourth.
 */
struct nic *nic_new(const struct nic_host *host, void *ctx);

/*
 * Null-terminated. nic_set_option() returns NULL, or what is wrong with the
 * value.
 */
extern const char *const nic_option_names[];
const char *nic_set_option(struct nic *n, const char *name, const char *value);

void nic_power_on(struct nic *n);
/* By the bridge above it, or with the machine. */
void nic_bus_reset(struct nic *n);
void nic_run(struct nic *n);

uint32_t nic_config_read(struct nic *n, uint32_t addr, int len);
void nic_config_write(struct nic *n, uint32_t addr, uint32_t value, int len);

/* BAR accesses are aligned and 32 bits wide. */
uint32_t nic_bar_read(struct nic *n, int bar, uint32_t offset);
void nic_bar_write(struct nic *n, int bar, uint32_t offset, uint32_t value);

#endif
