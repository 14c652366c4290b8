// SPDX-License-Identifier: GPL-2.0
/* A port's facts and findings, for inspect and for the equipment of a test. */
#include "output/render.h"

static void print_port(struct doc *doc, const struct inspected_port *port,
		       bool with_facts)
{
	struct pair_array facts = { pair_type };

	doc_heading(doc, "%s%s", text_of(port->dev), ON(port->host.name));
	if (with_facts) {
		port_facts(&facts, port);
		volatile_facts(&facts, port);
		render_facts(doc, &facts);
	}
	for_each(finding, port->findings) {
		doc_put(doc, BLOCK_PROBLEM, "finding", "%s",
			text_of(finding->message));
		doc_put(doc, BLOCK_COMMAND, "  try", "%s",
			text_of(finding->advice));
	}
}

void render_ports(struct doc *doc, const struct inspection *inspection)
{
	for_each(port, inspection->ports) {
		if (index_of(port, inspection->ports))
			doc_gap(doc);
		print_port(doc, port, true);
	}
}

void render_findings(struct doc *doc, const struct inspection *inspection)
{
	for_each(port, inspection->ports)
		if (port->findings.n)
			print_port(doc, port, false);
}
