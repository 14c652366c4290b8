// SPDX-License-Identifier: GPL-2.0
/* The commands, in the order that help lists them. */
#include "cmd/commands.h"

const struct command *const commands[] = {
	&cmd_serve,
	NULL,
};
