/* SPDX-License-Identifier: GPL-2.0 */
/* Everything about a port that bears on its speed. It changes nothing. */
#ifndef WR_INSPECT_H
#define WR_INSPECT_H

#include "sys/port.h"

void inspect_host(struct host_info *host);
/* What needs root is unknown without it, and is listed in @unread. */
void inspect_port(const struct port *port, struct inspected_port *o);
/* pci.c: the adapter, the bus and the IOMMU, which are unknown off the PCI bus. */
void inspect_pci(const struct port *port, struct inspected_port *o);

#endif
