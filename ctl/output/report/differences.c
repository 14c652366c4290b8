// SPDX-License-Identifier: GPL-2.0
/* The options, settings and equipment that differ between two results. */
#include "output/report/saved.h"

/* Beyond this, two results are too unlike to read side by side. */
#define DIFFERENCES_MAX 256

/* These only say where a result goes. */
static bool is_for_output(const char *option)
{
	return strstr(" save html csv junit note json json-stream verbose ",
		      TEXTF(" %s ", text_of(option)));
}

static void add(struct report *report, const char *prefix, const char *name,
		const char *first, const char *second)
{
	struct difference *row;

	if (!first || !second || !strcmp(first, second) ||
	    report->differences.n == DIFFERENCES_MAX)
		return;
	row = array_add(&report->differences);
	set_textf(&row->name, "%s%s", prefix, text_of(name));
	set_text(&row->first, first);
	set_text(&row->second, second);
}

static void add_options(struct report *report, const struct pair_array *first,
			const struct pair_array *second)
{
	for (size_t i = 0; i < MIN(first->n, DIFFERENCES_MAX); i++) {
		const struct pair *o = first->item[i];

		if (!is_for_output(o->key))
			add(report, "--", o->key, o->text,
			    pair_text(second, o->key) ?: "not given");
	}
	for (size_t i = 0; i < MIN(second->n, DIFFERENCES_MAX); i++) {
		const struct pair *o = second->item[i];

		if (!is_for_output(o->key) && !pair_find(first, o->key))
			add(report, "--", o->key, "not given", o->text);
	}
}

/* A fact that only one of them has is not known to differ. Empties both lists. */
static void add_facts(struct report *report, const char *prefix,
		      struct pair_array facts[2])
{
	for_each(fact, facts[0])
		add(report, prefix, fact->key, fact->text,
		    pair_text(&facts[1], fact->key));
	array_clear(&facts[0]);
	array_clear(&facts[1]);
}

void report_differences(struct report *report)
{
	const struct result *both[2] = { report->results.item[0]->result,
					 report->results.item[1]->result };
	struct pair_array facts[2] = { { pair_type }, { pair_type } };
	size_t ports = MIN(result_equipment(both[0])->ports.n,
			   result_equipment(both[1])->ports.n);

	report->differences.known = true;
	add(report, "", "command", both[0]->command, both[1]->command);
	add(report, "", "host", both[0]->host.name, both[1]->host.name);
	/* With no command line saved, the options are unknown. */
	if (both[0]->command_line && both[1]->command_line)
		add_options(report, &both[0]->options, &both[1]->options);
	for (int i = 0; i < 2; i++) {
		method_facts(&facts[i], both[i]);
		if (!ports)
			host_facts(&facts[i], &both[i]->host);
	}
	add_facts(report, "", facts);
	for (size_t port = 0; port < ports; port++) {
		for (int i = 0; i < 2; i++)
			port_facts(&facts[i],
				   result_equipment(both[i])->ports.item[port]);
		add_facts(report, TEXTF("port %zu: ", port + 1), facts);
	}
}
