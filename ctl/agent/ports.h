/* SPDX-License-Identifier: GPL-2.0 */
/* The ports that this agent has been asked for, which it knows by number. */
#ifndef WR_AGENT_PORTS_H
#define WR_AGENT_PORTS_H

#include "agent/session.h"
#include "base/opt.h"
#include "sys/lock.h"

#define AGENT_PORTS_MAX (2 * PER_PORT_MAX)

enum {
	OP_PORT, /* readies, guards and locks a port, and describes it */
	OP_INSPECT, /* describes it as inspect does, and changes nothing */
	PORT_OPS
};

extern const struct op port_ops[PORT_OPS + 1];

extern struct agent_ports {
	unsigned int n;
	struct port port[AGENT_PORTS_MAX];
	bool receives[AGENT_PORTS_MAX];
} agent_ports;

/* Finds @dev, and guards it unless @force. */
int agent_find_port(const char *dev, bool force, struct port *port);
/* Gives a port that has just been brought up a moment to find its carrier. */
int agent_ready_port(struct port *port);
/* The module also knows the runs of programs that take no locks. */
int agent_lock_alone(const struct port *port, enum lock_mode mode);

#endif
