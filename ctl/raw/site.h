/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A site is one host's share of a raw run. It is driven by the same requests
 * whether it is this process or "wirerate serve --stdio" on another host:
 *
 *   raw-port      readies and guards a port, and describes it
 *   raw-inspect   describes a port as inspect does, and changes nothing
 *   raw-listen    keeps a port promiscuous from run to run, until raw-close
 *   raw-sender    plans a sender, and raw-receiver a receiver
 *   raw-attach    attaches the XDP programs that the plans need
 *   raw-arm       hands the plans to the module; the receivers now count
 *   raw-teach     sends the learning frames
 *   raw-mark      notes the counters that the run starts from
 *   raw-start, raw-stop
 *   raw-poll      reports the counts so far, or with "final" everything
 *   raw-reset     forgets the run, so that another can be planned
 *   raw-close     also detaches the programs
 */
#ifndef WR_SITE_H
#define WR_SITE_H

#include "peer/session.h"

extern const struct handler site_handlers[];

/* Readable when this host's run has changed its state. */
int site_events_fd(void);

#endif
