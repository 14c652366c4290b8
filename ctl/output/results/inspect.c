// SPDX-License-Identifier: GPL-2.0
/* The ports' facts and findings, for inspect and for the equipment of a test. */
#include "output/render.h"

/* No host has so many, and each is looked for on every port. */
#define FINDINGS_MAX 1024

void render_ports(struct doc *doc, const struct inspection *inspection)
{
	struct pair_array facts = { pair_type };

	for_each(port, inspection->ports) {
		if (index_of(port, inspection->ports))
			doc_gap(doc);
		doc_heading(doc, "%s%s", text_of(port->dev),
			    ON(port->host.name));
		port_facts(&facts, port);
		volatile_facts(&facts, port);
		render_facts(doc, &facts);
	}
}

static bool has_finding(const struct inspected_port *port, const char *message)
{
	for_each(finding, port->findings)
		if (text_is(text_of(finding->message), message))
			return true;
	return false;
}

/*
 * Names the ports that have the finding, unless @first is not the first of them.
 * The text is from malloc().
 */
static char *ports_with(const struct inspection *all, const char *message,
			const struct inspected_port *first)
{
	const char *near = all->ports.item[0]->host.name;
	char *names = NULL;

	for_each(port, all->ports) {
		if (!has_finding(port, message))
			continue;
		if (!names && port != first)
			break;
		set_textf(&names, "%.1000s%s%s%s", names ?: "",
			  names ? ", " : "", text_of(port->dev),
			  text_is(port->host.name, near) ? "" :
							   ON(port->host.name));
	}
	return names;
}

/* A finding that several ports share is given once, with the advice for the first. */
void render_findings(struct doc *doc, const struct inspection *inspection)
{
	size_t n = 0;

	for_each(port, inspection->ports) {
		for_each(finding, port->findings) {
			const char *message = text_of(finding->message);
			char *names =
				n++ < FINDINGS_MAX ?
					ports_with(inspection, message, port) :
					NULL;

			if (!names)
				continue;
			doc_put(doc, BLOCK_PROBLEM, "finding", "%s: %s", names,
				message);
			doc_put(doc, BLOCK_COMMAND, "  try", "%s",
				text_of(finding->advice));
			free(names);
		}
	}
}
