// SPDX-License-Identifier: GPL-2.0
/* The commands, in the order that help lists them. */
#include "cmd/commands.h"

const struct command *const commands[] = {
	&cmd_send,	    &cmd_recv,	  &cmd_status,	 &cmd_stop,
	&cmd_tcp,	    &cmd_serve,	  &cmd_sockets,	 &cmd_inspect,
	&cmd_limits,	    &cmd_compare, &cmd_validate, &cmd_report,
	&cmd_import_pktgen, NULL,
};
