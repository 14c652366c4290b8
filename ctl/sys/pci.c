// SPDX-License-Identifier: GPL-2.0
/*
 * A port's place on the bus. Anyone may read a link's speed and width from
 * sysfs, but only root the capabilities in configuration space.
 */
#include <glob.h>

#include "model/bus.h"
#include "sys/port.h"

/* libpci then takes our u8 to u64 instead of defining its own. */
#define PCI_HAVE_Uxx_TYPES
#include <pci/pci.h>

#define FUNCTIONS 8
#define BRIDGES_MAX 32
/* Where e1000 puts STATUS in what ethtool -d shows. */
#define E1000_STATUS_WORD 1

struct flag {
	unsigned int mask;
	const char *name;
};

static const struct flag express_errors[] = {
	{ PCI_EXP_DEVSTA_CED, "correctable" },
	{ PCI_EXP_DEVSTA_NFED, "non-fatal" },
	{ PCI_EXP_DEVSTA_FED, "fatal" },
	{ PCI_EXP_DEVSTA_URD, "unsupported request" },
	{}
};

static const struct flag parallel_errors[] = {
	{ PCI_STATUS_PARITY | PCI_STATUS_DETECTED_PARITY, "parity" },
	{ PCI_STATUS_SIG_TARGET_ABORT | PCI_STATUS_REC_TARGET_ABORT,
	  "target abort" },
	{ PCI_STATUS_REC_MASTER_ABORT, "master abort" },
	{ PCI_STATUS_SIG_SYSTEM_ERROR, "system error" },
	{}
};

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
	struct bus link = UNKNOWN(bus);

	link.speed_gts = link_value(device, "current_link_speed");
	link.width = link_value(device, "current_link_width");
	return link;
}

/* Sysfs keeps a device in the folder of the bridge above it. */
static void find_narrowest(struct bridge *bridge, char *path)
{
	double least = INFINITY;
	char *slash;

	for (int i = 0; i < BRIDGES_MAX && (slash = strrchr(path, '/')); i++) {
		struct bus link;

		*slash = '\0';
		link = link_of(path);
		if (!(link.speed_gts * link.width < least))
			continue;
		least = link.speed_gts * link.width;
		set_text(&bridge->address, basename(path));
		bridge->link = link;
	}
}

static bool is_virtual(const char *address)
{
	return !access(TEXTF(SYSFS_PCI "/%s/physfn", address), F_OK);
}

/* The physical Ethernet functions of the same device, which share its link. */
static unsigned int count_ports(const char *address)
{
	char class[16];
	unsigned int n = 0;

	for (int f = 0; f < FUNCTIONS; f++) {
		const char *other =
			TEXTF("%.*s%d", (int)strlen(address) - 1, address, f);

		n += sysfs_line(class, sizeof(class), SYSFS_PCI "/%s/class",
				other) &&
		     !strncmp(class, "0x0200", 6) && !is_virtual(other);
	}
	return MAX(n, 1);
}

static void list_errors(struct slot *slot, const struct flag *flag,
			unsigned int status)
{
	slot->errors.known = true;
	for (; flag->mask; flag++)
		if (status & flag->mask)
			line_add(&slot->errors, "%s", flag->name);
}

/* The kernel's totals of Advanced Error Reporting. */
static void read_aer(struct aer *aer, const char *path, const char *up)
{
	aer->correctable = sysfs_field("TOTAL_ERR_COR",
				       "%s/%saer_dev_correctable", path, up);
	aer->non_fatal = sysfs_field("TOTAL_ERR_NONFATAL",
				     "%s/%saer_dev_nonfatal", path, up);
	aer->fatal =
		sysfs_field("TOTAL_ERR_FATAL", "%s/%saer_dev_fatal", path, up);
}

static void read_express(struct slot *slot, struct pci_dev *dev, int at)
{
	static const char *const sleeps[] = { "off", "L0s", "L1", "L0s L1" };
	unsigned int control = pci_read_word(dev, at + PCI_EXP_DEVCTL);
	unsigned int link = pci_read_word(dev, at + PCI_EXP_LNKCTL);
	unsigned int can = pci_read_word(dev, at + PCI_EXP_DEVCAP);

	list_errors(slot, express_errors,
		    pci_read_word(dev, at + PCI_EXP_DEVSTA));
	/* A virtual function's own settings read as zero: its physical function's apply. */
	if (slot->virtual_function)
		return;
	slot->payload_bytes = 128 << ((control & PCI_EXP_DEVCTL_PAYLOAD) >> 5);
	slot->read_request_bytes = 128
				   << ((control & PCI_EXP_DEVCTL_READRQ) >> 12);
	slot->max_payload_bytes = 128 << (can & PCI_EXP_DEVCAP_PAYLOAD);
	set_text(&slot->aspm, sleeps[link & PCI_EXP_LNKCTL_ASPM]);
}

/* Only an adapter's own registers tell how its slot runs. */
static void read_mode(struct slot *slot, const struct port *port,
		      struct pci_dev *dev)
{
	union {
		struct ethtool_regs dump;
		u32 words[sizeof(struct ethtool_regs) / sizeof(u32) +
			  E1000_STATUS_WORD + 1];
	} regs = { .dump = { ETHTOOL_GREGS,
			     .len = sizeof(regs) - sizeof(regs.dump) } };

	slot->kind = BUS_PCI;
	if (!strcmp(port->driver, "e1000") && !ethtool_call(port->name, &regs))
		bus_of_e1000(slot, regs.words[ARRAY_SIZE(regs.words) - 1],
			     dev->device_id);
}

/* Configuration space tells what a device could do, in the best slot. */
static void read_parallel(struct slot *slot, struct pci_dev *dev, bool whole)
{
	struct pci_cap *x = pci_find_cap(dev, PCI_CAP_ID_PCIX, PCI_CAP_NORMAL);
	unsigned int status = pci_read_word(dev, PCI_STATUS);
	double mhz = status & PCI_STATUS_66MHZ ? 200.0 / 3 : 100.0 / 3;

	if (x) {
		u32 can = pci_read_long(dev, (int)x->addr + PCI_PCIX_STATUS);

		slot->max_width_bits = can & PCI_PCIX_STATUS_64BIT ? 64 : 32;
		mhz = can & PCI_PCIX_STATUS_133MHZ ? 400.0 / 3 : 200.0 / 3;
	}
	slot->max_clock_mhz = whole ? mhz : NAN;
	list_errors(slot, parallel_errors, status);
}

/* A slot's address is that of its device, or of its bus, less the rest. */
static void read_label(struct slot *slot)
{
	glob_t all __cleanup(globfree) = {};
	char address[32];

	glob("/sys/bus/pci/slots/*", 0, NULL, &all);
	for (char **path = all.gl_pathv; path && *path; path++)
		if (sysfs_line(address, sizeof(address), "%s/address", *path) &&
		    *address &&
		    !strncmp(slot->address, address, strlen(address)))
			set_text(&slot->label, basename(*path));
}

static void read_config(struct inspected_port *o, const struct port *port,
			struct pci_dev *dev, const char *path)
{
	struct slot *slot = &o->bus;
	struct pci_cap *express;
	u8 beyond_header;
	bool whole;

	whole = pci_read_block(dev, 0x40, &beyond_header, 1);
	if (!whole)
		line_add(
			&o->unread,
			"the bus's payload sizes, error flags, ASPM and PCI-X mode, which need root");
	set_text(&slot->address, port->bus_id);
	read_label(slot);
	slot->virtual_function = is_virtual(port->bus_id);
	if (!slot->virtual_function)
		slot->ports = count_ports(port->bus_id);
	express = pci_find_cap(dev, PCI_CAP_ID_EXP, PCI_CAP_NORMAL);
	/* Anyone can see that a device has the files of a PCIe link. */
	if (!express && sysfs_number("%s/max_link_width", path) < 0) {
		read_mode(slot, port, dev);
		read_parallel(slot, dev, whole);
		return;
	}
	slot->link = link_of(path);
	slot->kind = BUS_PCIE;
	slot->max_speed_gts = link_value(path, "max_link_speed");
	slot->max_width = link_value(path, "max_link_width");
	if (express)
		read_express(slot, dev, (int)express->addr);
	read_aer(&slot->aer, path, "");
	/* What is damaged on its way to the host is noticed by the bridge. */
	read_aer(&slot->bridge_aer, path, "../");
}

/* How the IOMMU treats the device's DMA; NULL in a way that we do not know. */
static const char *iommu_mode(const char *path)
{
	static const char *const modes[][2] = {
		{ "identity", "passthrough" },
		{ "DMA-FQ", "lazy" },
		{ "DMA", "strict" },
	};
	char type[16];

	if (!sysfs_line(type, sizeof(type), "%s/iommu_group/type", path))
		return "off";
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
		if (!strcmp(type, modes[i][0]))
			return modes[i][1];
	return NULL;
}

/* The serial on the label is in the VPD, which can hang an adapter that is read. */
static void read_serial(char **serial, struct pci_dev *dev)
{
	struct pci_cap *cap =
		pci_find_cap(dev, PCI_EXT_CAP_ID_DSN, PCI_CAP_EXTENDED);
	u8 b[8];

	if (cap && pci_read_block(dev, (int)cap->addr + 4, b, sizeof(b)))
		set_textf(serial, "%02x-%02x-%02x-%02x-%02x-%02x-%02x-%02x",
			  b[7], b[6], b[5], b[4], b[3], b[2], b[1], b[0]);
}

static void read_adapter(struct adapter *o, struct pci_dev *dev)
{
	char name[256];

	pci_fill_info(dev, PCI_FILL_IDENT);
	set_text(&o->name,
		 pci_lookup_name(dev->access, name, sizeof(name),
				 PCI_LOOKUP_VENDOR | PCI_LOOKUP_DEVICE,
				 dev->vendor_id, dev->device_id));
	set_textf(&o->id, "%04x:%04x", dev->vendor_id, dev->device_id);
	o->revision = pci_read_byte(dev, PCI_REVISION_ID);
	read_serial(&o->serial, dev);
}

static void keep_quiet(char *fmt, ...)
{
}

void inspect_pci(const struct port *port, struct inspected_port *o)
{
	char path[PATH_MAX], address[sizeof(port->bus_id)];
	struct pci_access *pci;
	struct pci_filter at;
	struct pci_dev *dev;

	memcpy(address, port->bus_id, sizeof(address));
	pci_filter_init(NULL, &at);
	/* libpci ends the process if there is no sysfs, so look first. */
	if (!*address || !realpath(TEXTF(SYSFS_PCI "/%s", address), path) ||
	    pci_filter_parse_slot(&at, address))
		return;
	pci = pci_alloc();
	pci->method = PCI_ACCESS_SYS_BUS_PCI;
	pci->warning = keep_quiet;
	pci_init(pci);
	dev = pci_get_dev(pci, at.domain, at.bus, at.slot, at.func);
	read_adapter(&o->adapter, dev);
	read_config(o, port, dev, path);
	set_text(&o->iommu, iommu_mode(path));
	find_narrowest(&o->bus.narrowest_bridge, path);
	pci_free_dev(dev);
	pci_cleanup(pci);
}
