// SPDX-License-Identifier: GPL-2.0
/*
 * A port's place on the bus. Anyone may read a link's speed and width from
 * sysfs, but only root the capabilities in configuration space.
 */
#include <limits.h>

#include "host/inspect.h"
#include "host/sysfs.h"
#include "judge/bus.h"

/* libpci then takes our u8 to u64 instead of defining its own. */
#define PCI_HAVE_Uxx_TYPES
#include <pci/pci.h>

#define FUNCTIONS 8
#define BRIDGES_MAX 32

/* NAN for "Unknown", for 0, and for the 255 of a link that is not there. */
static double link_value(const char *device, const char *name)
{
	char line[64];
	double value;

	if (!sysfs_line(line, sizeof(line), "%s/%s", device, name))
		return NAN;
	value = strtod(line, NULL);
	return value > 0 && value <= 128 ? value : NAN;
}

static struct bus link_of(const char *device)
{
	return (struct bus){
		.gts = link_value(device, "current_link_speed"),
		.lanes = link_value(device, "current_link_width"),
		.payload = NAN,
		.read_request = NAN,
	};
}

/* Sysfs keeps a device in the folder of the bridge above it. */
static void put_narrowest(json_object *bus, char *path)
{
	double least = INFINITY;
	char *slash;

	res_set(bus, "narrowest_bridge", NULL);
	for (int i = 0; i < BRIDGES_MAX && (slash = strrchr(path, '/')); i++) {
		struct bus link;
		json_object *o;

		*slash = '\0';
		link = link_of(path);
		if (!(link.gts * link.lanes < least))
			continue;
		least = link.gts * link.lanes;
		o = res_object(bus, "narrowest_bridge");
		res_set_str(o, "address", basename(path));
		res_set_num(o, "speed_gts", link.gts);
		res_set_num(o, "width", link.lanes);
	}
}

/* The Ethernet functions of the same device, which share its link. */
static unsigned int count_ports(const char *address)
{
	unsigned int n = 0;
	char class[16];

	for (int f = 0; f < FUNCTIONS; f++)
		n += sysfs_line(class, sizeof(class), SYSFS_PCI "/%.*s%d/class",
				(int)strlen(address) - 1, address, f) &&
		     !strncmp(class, "0x0200", 6);
	return MAX(n, 1);
}

static void put_express(json_object *bus, struct pci_dev *dev, int at)
{
	static const char *const errors[] = { "correctable", "non-fatal",
					      "fatal", "unsupported request" };
	unsigned int control = pci_read_word(dev, at + PCI_EXP_DEVCTL);
	unsigned int status = pci_read_word(dev, at + PCI_EXP_DEVSTA);
	unsigned int can = pci_read_word(dev, at + PCI_EXP_DEVCAP);
	json_object *list = res_array(bus, "errors");

	res_set_num(bus, "payload_bytes",
		    128 << ((control & PCI_EXP_DEVCTL_PAYLOAD) >> 5));
	res_set_num(bus, "read_request_bytes",
		    128 << ((control & PCI_EXP_DEVCTL_READRQ) >> 12));
	res_set_num(bus, "max_payload_bytes",
		    128 << (can & PCI_EXP_DEVCAP_PAYLOAD));
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (status >> i & 1)
			res_set_str(list, NULL, errors[i]);
}

/* A device tells only what it could do; the slot may be narrower or slower. */
static void put_parallel(json_object *bus, struct pci_dev *dev)
{
	struct pci_cap *x = pci_find_cap(dev, PCI_CAP_ID_PCIX, PCI_CAP_NORMAL);
	bool fast = pci_read_word(dev, PCI_STATUS) & PCI_STATUS_66MHZ;
	struct bus b = { true, NAN, fast ? 200.0 / 3 : 100.0 / 3 };

	if (x) {
		u32 status = pci_read_long(dev, (int)x->addr + PCI_PCIX_STATUS);

		b.bits = status & PCI_PCIX_STATUS_64BIT ? 64 : 32;
		b.mhz = status & PCI_PCIX_STATUS_133MHZ ? 400.0 / 3 : 200.0 / 3;
	}
	bus_put(bus, &b);
}

static void put_config(json_object *o, struct pci_dev *dev, const char *path)
{
	json_object *bus = res_object(o, "bus");
	struct bus link = link_of(path);
	struct pci_cap *express;
	u8 beyond_header;

	express = pci_find_cap(dev, PCI_CAP_ID_EXP, PCI_CAP_NORMAL);
	if (express || !isnan(link.gts)) {
		bus_put(bus, &link);
		res_set_num(bus, "max_speed_gts",
			    link_value(path, "max_link_speed"));
		res_set_num(bus, "max_width",
			    link_value(path, "max_link_width"));
		res_set(bus, "max_payload_bytes", NULL);
	} else {
		put_parallel(bus, dev);
	}
	res_set(bus, "errors", NULL);
	if (express)
		put_express(bus, dev, (int)express->addr);
	if (!pci_read_block(dev, 0x40, &beyond_header, 1))
		res_set_str(
			res_get(o, "unread"), NULL,
			"the bus's payload sizes, error flags and PCI-X mode, which need root");
}

static void put_adapter(json_object *o, struct pci_dev *dev)
{
	char name[256];

	pci_fill_info(dev, PCI_FILL_IDENT);
	res_set_str(o, "name",
		    pci_lookup_name(dev->access, name, sizeof(name),
				    PCI_LOOKUP_VENDOR | PCI_LOOKUP_DEVICE,
				    dev->vendor_id, dev->device_id));
	res_set_fmt(o, "id", "%04x:%04x", dev->vendor_id, dev->device_id);
	res_set_u64(o, "revision", pci_read_byte(dev, PCI_REVISION_ID));
}

static void keep_quiet(char *fmt, ...)
{
}

void inspect_pci(const struct port *port, json_object *o)
{
	char link[PATH_MAX], path[PATH_MAX], address[sizeof(port->bus_id)];
	struct pci_access *pci;
	struct pci_filter at;
	struct pci_dev *dev;

	res_set(o, "adapter", NULL);
	res_set(o, "bus", NULL);
	snprintf(link, sizeof(link), SYSFS_PCI "/%s", port->bus_id);
	memcpy(address, port->bus_id, sizeof(address));
	pci_filter_init(NULL, &at);
	/* libpci ends the process if there is no sysfs, so look first. */
	if (!*address || !realpath(link, path) ||
	    pci_filter_parse_slot(&at, address))
		return;
	pci = pci_alloc();
	pci->method = PCI_ACCESS_SYS_BUS_PCI;
	pci->warning = keep_quiet;
	pci_init(pci);
	dev = pci_get_dev(pci, at.domain, at.bus, at.slot, at.func);
	put_adapter(res_object(o, "adapter"), dev);
	put_config(o, dev, path);
	res_set_str(res_get(o, "bus"), "address", port->bus_id);
	res_set_u64(res_get(o, "bus"), "ports", count_ports(port->bus_id));
	put_narrowest(res_get(o, "bus"), path);
	pci_free_dev(dev);
	pci_cleanup(pci);
}
