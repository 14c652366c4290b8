/* SPDX-License-Identifier: GPL-2.0 */
/* Everything about a port that bears on its speed. It changes nothing. */
#ifndef WR_INSPECT_H
#define WR_INSPECT_H

#include "host/port.h"

/* Sets { name, kernel, cpus }. */
void inspect_host(json_object *o);
/* What needs root is null without it, and is listed in "unread". */
void inspect_port(const struct port *port, json_object *o);
/* pci.c: sets "adapter", "bus" and "iommu", which are null off the PCI bus. */
void inspect_pci(const struct port *port, json_object *o);

#endif
