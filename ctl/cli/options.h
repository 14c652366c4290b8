/* SPDX-License-Identifier: GPL-2.0 */
/* The options that several commands have. */
#ifndef WR_CLI_OPTIONS_H
#define WR_CLI_OPTIONS_H

#include "agent/link.h"
#include "cli/command.h"
#include "judge/judge.h"
#include "model/traffic.h"

/* Rows for a table whose OPT_TYPE has a struct link_options at @link. */
#define OPT_TO(link)                     \
	OPT("to", "PORT", text, link.to, \
	    "the other end of the cable: eth1 or [user@]host:eth1")
#define DIRECT_RECV_HELP \
	"receive on a spare hardware queue of an 82598 or 82599, which is fastest; tried only in emulation"
#define GATEWAY_HELP \
	"a router is in between: its address on each side, each perhaps with a /PREFIX (/24, /64)"
#define OPT_GATEWAY(link) \
	OPT("gateway", "NEAR,FAR", text, link.gateway, GATEWAY_HELP)
#define OPT_SPEED(link)                    \
	OPT("link", "RATE", bps, link.bps, \
	    "the path's true speed, where a hop is slower than the port says")
#define OPT_RSH(link)                     \
	OPT("rsh", "CMD", text, link.rsh, \
	    "reach a far host with this instead of ssh")
#define OPT_FAR_PROGRAM(link)                               \
	OPT("wirerate-path", "CMD", text, link.far_program, \
	    "the command that starts wirerate there, such as 'sudo wirerate'")
#define OPT_FORCE(link)                      \
	OPT("force", NULL, flag, link.force, \
	    "use even a port that routes, connections or containers need")

#define OPT_KEEP_GOING(member)                \
	OPT("keep-going", NULL, flag, member, \
	    "outlive a lost carrier, and record it as an outage")
#define OPT_PROBE(member)                \
	OPT("probe", NULL, flag, member, \
	    "time round trips on the idle path, and then beside the load")

/* A study's whole struct link_options, but for its dev. */
extern const struct opt study_link_opts[];
extern const struct opt_group output_group, output_run_group, output_file_group;
extern const struct opt output_file_opts[];
#define OUTPUT_FILES { "Reports", output_file_opts, .of_output = true }

/* These fill a struct floors: with one rate, or with one for each size. */
opt_parse_fn opt_least, opt_floors;
#define OPT_FAIL_ON(member)                                                             \
	OPT("fail-on", "ID,...", choices, member,                                       \
	    "fail if a port has one of these findings of inspect, such as narrow-slot", \
	    .choices = finding_ids)

/* For a struct marks, which starts as NO_MARKS. */
extern const struct opt tcp_mark_opts[];

/* A study's two groups for the struct traffic at @offset. Then call call_traffic(). */
#define STUDY_CONTENTS(title, offset) \
	{ title, traffic_content_opts, offset, .per_stream = true }
#define STUDY_REFUSALS                                                                        \
	{                                                                                     \
		.opts = traffic_stamp_opts,                                                   \
		.refusal =                                                                    \
			"it counts frames by our own stamp, and chooses their pace; use send" \
	}

/* Applies the traffic options of one section, or of none, for port @i. */
int call_traffic(const struct call *call, const struct section *section,
		 unsigned int i, struct traffic *traffic);

/* --start-at, as ns on the wall clock. A time that has passed is refused. */
int parse_start(const char *text, u64 now, u64 *ns);

#endif
