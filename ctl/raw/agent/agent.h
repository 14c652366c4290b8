/* SPDX-License-Identifier: GPL-2.0 */
/* The requests that make up one host's share of a raw run. */
#ifndef WR_RAW_AGENT_H
#define WR_RAW_AGENT_H

#include "agent/ports.h"

enum {
	RAW_LISTEN, /* keeps a port promiscuous, or in XDP, until the close */
	RAW_SENDER, /* plans a sender, and says how many workers it has */
	RAW_ATTACH, /* adds the receivers, and the XDP programs that the run needs */
	RAW_ARM, /* hands the plans to the module; the receivers now count */
	RAW_LEARN, /* sends the learning frames */
	RAW_MARK, /* notes the counters that the run starts from */
	RAW_START,
	RAW_STOP,
	RAW_POLL, /* reports the counts so far, or with "final" everything */
	RAW_RESET, /* forgets the run and its ports, so that another can be planned */
	RAW_CLOSE, /* also detaches the programs */
	RAW_OPS
};

extern const struct op raw_ops[RAW_OPS + 1];

/* Readable when this host's run has changed its state. */
int raw_events_fd(void);
bool raw_has_senders(void);

#endif
