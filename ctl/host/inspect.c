// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "host/inspect.h"
#include "host/sysfs.h"
#include "nl/ethtool.h"

#define IRQS_LISTED 256

void inspect_host(json_object *o)
{
	struct utsname names;

	uname(&names);
	/* That is the kernel's word for a host that was never named. */
	res_set_str(o, "name",
		    *names.nodename && strcmp(names.nodename, "(none)") != 0 ?
			    names.nodename :
			    NULL);
	res_set_str(o, "kernel", names.release);
	res_set_num(o, "cpus", (double)sysconf(_SC_NPROCESSORS_ONLN));
}

static void put_link(const struct port *port, json_object *o)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	struct ethtool_cmd link = { .cmd = ETHTOOL_GSET };

	res_set_str(o, "firmware", NULL);
	if (!ethtool_call(port->name, &info) && *info.fw_version)
		res_set_fmt(o, "firmware", "%.32s", info.fw_version);
	res_set_bool(o, "up", port->up);
	res_set_bool(o, "carrier", port->carrier);
	res_set_num(o, "link_bps", port->link_bps);
	res_set_str(o, "duplex", NULL);
	if (!ethtool_call(port->name, &link) && link.duplex <= DUPLEX_FULL)
		res_set_str(o, "duplex", link.duplex ? "full" : "half");
	res_set_u64(o, "mtu", port->mtu);
	res_set_u64(o, "tx_queues", port->tx_queues);
	res_set_u64(o, "rx_queues", port->rx_queues);
}

/* An object to fill from @request, or NULL if the driver does not answer it. */
static json_object *ask(const struct port *port, json_object *o,
			const char *key, void *request)
{
	return res_set(o, key,
		       ethtool_call(port->name, request) ? NULL : res_new());
}

static void put_settings(const struct port *port, json_object *o)
{
	struct ethtool_pauseparam pause = { .cmd = ETHTOOL_GPAUSEPARAM };
	struct ethtool_ringparam rings = { .cmd = ETHTOOL_GRINGPARAM };
	struct ethtool_coalesce delay = { .cmd = ETHTOOL_GCOALESCE };
	struct ethtool_eee eee = { .cmd = ETHTOOL_GEEE };
	json_object *part = ask(port, o, "rings", &rings);

	if (part) {
		res_set_u64(part, "rx", rings.rx_pending);
		res_set_u64(part, "rx_max", rings.rx_max_pending);
		res_set_u64(part, "tx", rings.tx_pending);
		res_set_u64(part, "tx_max", rings.tx_max_pending);
	}
	part = ask(port, o, "pause", &pause);
	if (part) {
		res_set_bool(part, "rx", pause.rx_pause);
		res_set_bool(part, "tx", pause.tx_pause);
		res_set_bool(part, "autoneg", pause.autoneg);
	}
	part = ask(port, o, "moderation", &delay);
	if (part) {
		res_set_u64(part, "rx_usecs", delay.rx_coalesce_usecs);
		res_set_u64(part, "tx_usecs", delay.tx_coalesce_usecs);
		res_set_bool(part, "adaptive", delay.use_adaptive_rx_coalesce);
	}
	part = ask(port, o, "eee", &eee);
	if (part) {
		res_set_bool(part, "enabled", eee.eee_enabled);
		res_set_bool(part, "active", eee.eee_active);
	}
}

/* "performance" only if every CPU has it, since any may take an interrupt. */
static void put_governor(json_object *o)
{
	char name[32];
	glob_t files;

	res_set(o, "cpu_governor", NULL);
	if (glob(GOVERNOR_FILES, 0, NULL, &files))
		return;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		if (!sysfs_line(name, sizeof(name), "%s", files.gl_pathv[i]))
			continue;
		res_set_str(o, "cpu_governor", name);
		if (strcmp(name, "performance") != 0)
			break;
	}
	globfree(&files);
}

static void put_offloads(const struct port *port, json_object *o)
{
	/* The names are those that ethtool -K takes. */
	static const struct {
		const char *name;
		u32 cmd, mask;
	} offloads[] = {
		{ "rx", ETHTOOL_GRXCSUM, ~0U },
		{ "tx", ETHTOOL_GTXCSUM, ~0U },
		{ "sg", ETHTOOL_GSG, ~0U },
		{ "tso", ETHTOOL_GTSO, ~0U },
		{ "gso", ETHTOOL_GGSO, ~0U },
		{ "gro", ETHTOOL_GGRO, ~0U },
		{ "lro", ETHTOOL_GFLAGS, ETH_FLAG_LRO },
	};

	for (size_t i = 0; i < ARRAY_SIZE(offloads); i++) {
		struct ethtool_value value = { .cmd = offloads[i].cmd };

		if (ethtool_call(port->name, &value))
			res_set(o, offloads[i].name, NULL);
		else
			res_set_bool(o, offloads[i].name,
				     value.data & offloads[i].mask);
	}
}

static void put_index(json_object *o, const char *key, int value)
{
	res_set_num(o, key, value < 0 ? NAN : (double)value);
}

static void put_irqs(const struct port *port, json_object *list)
{
	int irqs[IRQS_LISTED];
	unsigned int n;

	n = port_irqs(port, irqs, IRQS_LISTED);
	for (unsigned int i = 0; i < n; i++) {
		json_object *o = res_object(list, NULL);
		int cpu = irq_cpu(irqs[i]);

		put_index(o, "irq", irqs[i]);
		put_index(o, "cpu", cpu);
		put_index(o, "numa_node", cpu < 0 ? cpu : cpu_node(cpu));
	}
}

void inspect_port(const struct port *port, json_object *o)
{
	res_set_str(o, "dev", port->name);
	inspect_host(res_object(o, "host"));
	res_set_str(o, "driver", *port->driver ? port->driver : NULL);
	put_link(port, o);
	put_settings(port, o);
	put_offloads(port, res_object(o, "offloads"));
	put_governor(o);
	put_index(o, "numa_node", port->numa_node);
	put_irqs(port, res_array(o, "irqs"));
	res_set(o, "counters", port_counters(port));
	res_array(o, "unread");
	inspect_pci(port, o);
}
