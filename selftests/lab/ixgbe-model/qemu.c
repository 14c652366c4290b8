// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the model a PCI device, "ixgbe-model", inside an unmodified QEMU.
 *
 * A QEMU built for loadable modules exports its internal functions, so a
 * preloaded library can register a device type. In any other program the
 * library does nothing.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "nic.h"
#include "qemu.h"

/* QEMU holds its global lock around every callback. */

enum {
	MAX_PORTS = 8
};

static struct port {
	void *device, *address_space;
	struct nic *nic;
	struct opaque timer;
	struct bar {
		struct nic *nic;
		int number;
		struct opaque region;
	} regs, msix;
} ports[MAX_PORTS];

/* Set during DMA, so that DMA aimed at a BAR cannot re-enter the model. */
static bool in_dma;

static _Noreturn void die(const char *what, const char *why)
{
	fprintf(stderr, "ixgbe-model: %s: %s\n", what, why);
	exit(1);
}

static bool host_dma(void *ctx, uint64_t addr, void *buf, size_t len,
		     bool to_guest)
{
	struct port *p = ctx;
	uint32_t failure;

	if (!p->address_space)
		p->address_space = pci_device_iommu_address_space(p->device);
	in_dma = true;
	failure = address_space_rw(p->address_space, addr, no_attributes(), buf,
				   len, to_guest);
	in_dma = false;
	return !failure;
}

static int64_t host_now(void *ctx)
{
	return clock_now();
}

static void host_alarm(void *ctx, int64_t when)
{
	clock_set_alarm(&((struct port *)ctx)->timer, when);
}

/* Finds the port behind a QEMU device, making it on first sight. */
static struct port *port_of(void *device)
{
	static const struct nic_host host = { host_dma, host_now, host_alarm };

	for (struct port *p = ports; p < ports + MAX_PORTS; p++) {
		if (!p->device) {
			p->device = device;
			p->nic = nic_new(&host, p);
		}
		if (p->device == device)
			return p;
	}
	die("device", "too many ports");
}

static uint64_t bar_read(void *ctx, uint64_t offset, unsigned int len)
{
	struct bar *b = ctx;

	return in_dma ? 0 : nic_bar_read(b->nic, b->number, offset);
}

static void bar_write(void *ctx, uint64_t offset, uint64_t value,
		      unsigned int len)
{
	struct bar *b = ctx;

	if (!in_dma)
		nic_bar_write(b->nic, b->number, offset, value);
}

static void bar_add(struct port *p, struct bar *b, int number, uint64_t size)
{
	static const struct region_ops ops = {
		.read = bar_read,
		.write = bar_write,
		.byte_order = LITTLE_ENDIAN_DEVICE,
		.accepted = { 4, 8 },
		.implemented = { 4, 4 },
	};

	b->nic = p->nic;
	b->number = number;
	memory_region_init_io(&b->region, p->device, &ops, b, "ixgbe-model",
			      size);
	pci_register_bar(p->device, number, 0, &b->region);
}

static uint32_t config_read(void *device, uint32_t addr, int len)
{
	return nic_config_read(port_of(device)->nic, addr, len);
}

static void config_write(void *device, uint32_t addr, uint32_t value, int len)
{
	/* QEMU maps the BARs from its own copy of the header. */
	pci_default_write_config(device, addr, value, len);
	nic_config_write(port_of(device)->nic, addr, value, len);
}

static void on_alarm(void *nic)
{
	nic_run(nic);
}

static void on_reset(void *device)
{
	nic_bus_reset(port_of(device)->nic);
}

static void realize(void *device, void **error)
{
	struct port *p = port_of(device);

	timer_init_full(&p->timer, NULL, VIRTUAL_CLOCK, 1, 0, on_alarm, p->nic);
	bar_add(p, &p->regs, NIC_REG_BAR, NIC_REG_BAR_SIZE);
	bar_add(p, &p->msix, NIC_MSIX_BAR, NIC_MSIX_BAR_SIZE);
	if (p == ports)
		clock_start(device);
	nic_power_on(p->nic);
}

static void set_option(void *device, void *visitor, const char *name, void *ctx,
		       void **error)
{
	const char *complaint;
	char *value;

	if (!visit_type_str(visitor, name, &value, error))
		return;
	if (!strcmp(name, "speed"))
		complaint = clock_set_speed(value);
	else
		complaint = nic_set_option(port_of(device)->nic, name, value);
	if (complaint) {
		fprintf(stderr, "ixgbe-model: '%s=%s': %s\n", name, value,
			complaint);
		exit(1);
	}
	free(value);
}

static void class_init(void *class, void *data)
{
	struct device_class *device = class;
	struct pci_class *c = (void *)((void **)(device + 1) + is_release_10());

	if ((uintptr_t)c->bus_name < 1 << 16 || strcmp(c->bus_name, "PCI"))
		die("this QEMU", "its class layout is not that of 7.2 or 10.0");
	c->realize = realize;
	if (is_release_10())
		device_class_set_legacy_reset(class, on_reset);
	else
		device->reset = on_reset;
	c->config_read = config_read;
	c->config_write = config_write;
	for (const char *const *name = nic_option_names; *name; name++)
		object_class_property_add(class, *name, "str", NULL, set_option,
					  NULL, NULL);
	object_class_property_add(class, "speed", "str", NULL, set_option, NULL,
				  NULL);
}

__attribute__((constructor)) static void register_type(void)
{
	static const char *const interfaces[] = { "conventional-pci-device",
						  NULL };
	static const struct type_description type = {
		.name = "ixgbe-model",
		.parent = "pci-device",
		.class_init = class_init,
		.interfaces = interfaces,
	};

	if (type_register_static)
		type_register_static(&type);
}
