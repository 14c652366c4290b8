// SPDX-License-Identifier: GPL-2.0
/* Everything that a client can ask of the far end. */
#include "peer/session.h"
#include "raw/site.h"
#include "tcp/far.h"

const struct handler *const session_handlers[] = {
	site_handlers,
	tcp_handlers,
	NULL,
};
