// SPDX-License-Identifier: GPL-2.0
#include "output/render.h"

static void print_findings(FILE *out, const struct inspected_port *port)
{
	for_each(finding, port->findings) {
		text_row(out, "finding", "%s", text_of(finding->message));
		/* Not wrapped, so that it can be pasted. */
		text_printf(out, "    try       %s\n",
			    text_of(finding->advice));
	}
}

static void print_name(FILE *out, const struct inspected_port *port)
{
	const char *host = port->host.name;

	text_printf(out, "%s%s%s\n", text_of(port->dev), host ? " on " : "",
		    host ?: "");
}

static void print_port(FILE *out, const struct inspected_port *p)
{
	struct pair_array facts = { pair_type };

	print_name(out, p);
	port_facts(&facts, p);
	passing_facts(&facts, p);
	for_each(fact, facts)
		text_row(out, fact->key, "%s", fact->text);
	array_clear(&facts);
	print_findings(out, p);
}

static void print_ports(FILE *out, const struct inspection *inspection)
{
	for_each(port, inspection->ports) {
		if (index_of(port, inspection->ports))
			fputc('\n', out);
		print_port(out, port);
	}
}

void render_inspect(FILE *out, const struct result *result)
{
	print_ports(out, &result->inspect);
}

void render_study_ports(FILE *out, const struct result *result)
{
	print_ports(out, result_equipment(result));
}

void render_findings(FILE *out, const struct inspection *inspection)
{
	for_each(port, inspection->ports) {
		if (!port->findings.n)
			continue;
		print_name(out, port);
		print_findings(out, port);
	}
}
