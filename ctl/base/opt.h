/* SPDX-License-Identifier: GPL-2.0 */
/* One table row for each option feeds parsing, help and profiles. */
#ifndef WR_OPT_H
#define WR_OPT_H

#include "base/units.h"

struct opt {
	const char *name; /* NULL ends a table */
	const char *value; /* what help calls the value; NULL for a flag */
	const char *help;
	int (*parse)(const struct opt *opt, const char *text, void *to);
	size_t offset;

	char letter;
	bool repeats;
	u64 min, max;
	const char *const *choices; /* ends in NULL */
};

/* A row that parses into @member of OPT_TYPE, which the table's file defines. */
#define OPT(name, value, kind, member, help, ...) \
	{ name, value, help, opt_##kind, OPT_AT(member), __VA_ARGS__ }
#define OPT_AT(member) offsetof(OPT_TYPE, member)

#define PER_PORT_MAX 64

/* An option that is given once for all the ports, or once for each. */
struct per_port {
	unsigned int n;
	const char *text[PER_PORT_MAX];
};

typedef int opt_parse_fn(const struct opt *opt, const char *text, void *to);

opt_parse_fn opt_flag; /* bool */
opt_parse_fn opt_text; /* const char *, of at most max bytes if that is set */
opt_parse_fn opt_count, opt_bytes; /* u64, from min to max */
opt_parse_fn opt_time; /* u64 ns, from min; FOREVER if max is that */
opt_parse_fn opt_percent; /* double */
opt_parse_fn opt_rate; /* struct rate */
/* These three need a unit. */
opt_parse_fn opt_floor; /* struct rate, and not "max" */
opt_parse_fn opt_delay; /* u64 ns */
opt_parse_fn opt_bps; /* double */
opt_parse_fn opt_list; /* struct list */
opt_parse_fn opt_choice; /* int, an index into choices */
opt_parse_fn opt_choices; /* unsigned int, a bit for each choice listed */
opt_parse_fn opt_per_port; /* struct per_port */

/* Calls @take for each item of a list with commas, less the spaces around it. */
int parse_items(const char *text, int (*take)(const char *item, void *to),
		void *to);

/* Refuses a number of values that is neither one nor one for each port. */
int per_port_check(const struct per_port *values, const char *option,
		   unsigned int ports);
/* The value for port @i, or NULL if none was given. */
const char *per_port_get(const struct per_port *values, unsigned int i);

#endif
