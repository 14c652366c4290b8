/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our XDP program on a port. It counts frames for a receiver, and by being
 * there gives ixgbe the rings that the xdp engine needs. Attaching and
 * detaching reset the port, so it stays from one run to the next. A BPF link
 * holds it, so it goes when the process does.
 */
#ifndef WR_XDP_H
#define WR_XDP_H

#include <wirerate/reference.h>
#include <wirerate/track.h>

#include "sys/port.h"

/* For a link to return after the reset. 10GBASE-T takes 9 s, and may try twice. */
#define LINK_WAIT_NS (20 * NSEC_PER_SEC)

/* Ours or another's. If it has, xdp_attach() will not reset the port. */
bool xdp_has_program(const struct port *port);
/* For sending, another program will do. None is ever replaced. */
int xdp_attach(const struct port *port, bool to_count);
/* Starts counting afresh. @timed says that the senders share our clock. */
void xdp_count(const struct port *port, bool timed,
	       const struct wr_reference *reference);
/* Returns the number of corrupt frames. */
u64 xdp_tracks(const struct port *port,
	       void (*fn)(const struct wr_track *, void *), void *arg);
/* One for each enum wr_item. The port must have the program. */
const struct wr_change *xdp_changes(const struct port *port);
/* Ends each track's interval of latency. A dump of the module's histograms must follow. */
void xdp_turn(const struct port *port);
/* Lets every frame pass again. */
void xdp_idle_all(void);
/* Also waits for the links to return. */
void xdp_detach_all(void);

#endif
