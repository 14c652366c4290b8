/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A site is one host's share of a raw run. It is driven by the same requests
 * whether it is this process or "wirerate serve --stdio" on another host.
 */
#ifndef WR_SITE_H
#define WR_SITE_H

#include "peer/session.h"

enum site_op {
	SITE_PORT, /* readies and guards a port, and describes it */
	SITE_INSPECT, /* describes a port as inspect does, and changes nothing */
	SITE_LISTEN, /* keeps a port promiscuous, and with "xdp" in XDP, until the close */
	SITE_SENDER, /* plans a sender */
	SITE_RECEIVER, /* plans a receiver */
	SITE_ATTACH, /* attaches the XDP programs that the plans need */
	SITE_ARM, /* hands the plans to the module; the receivers now count */
	SITE_TEACH, /* sends the learning frames */
	SITE_MARK, /* notes the counters that the run starts from */
	SITE_START,
	SITE_STOP,
	SITE_POLL, /* reports the counts so far, or with "final" everything */
	SITE_RESET, /* forgets the run, so that another can be planned */
	SITE_CLOSE, /* also detaches the programs */
	SITE_OPS
};

extern const struct handler site_handlers[SITE_OPS + 1];

/* Readable when this host's run has changed its state. */
int site_events_fd(void);

#endif
