/* SPDX-License-Identifier: GPL-2.0 */
/* The options that several commands have. */
#ifndef WR_CLI_OPTIONS_H
#define WR_CLI_OPTIONS_H

#include "agent/link.h"
#include "cli/command.h"

/* Rows for a table whose OPT_TYPE has a struct link_options at @link. */
#define OPT_TO(link)                     \
	OPT("to", "PORT", text, link.to, \
	    "the other end of the cable: eth1 or [user@]host:eth1")
#define OPT_SPEED(link)                    \
	OPT("link", "RATE", bps, link.bps, \
	    "the path's true speed, where a hop is slower than the port says")
#define OPT_RSH(link)                     \
	OPT("rsh", "CMD", text, link.rsh, \
	    "reach a far host with this instead of ssh")
#define OPT_FORCE(link)                      \
	OPT("force", NULL, flag, link.force, \
	    "use even a port with the default route or your ssh connection")

/* A study's whole struct link_options, but for its dev. */
extern const struct opt study_link_opts[];
extern const struct opt_group output_group, output_run_group;

/* --start-at, as ns on the wall clock. A time that has passed is refused. */
int parse_start(const char *text, u64 now, u64 *ns);

#endif
