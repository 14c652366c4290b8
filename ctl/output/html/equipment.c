// SPDX-License-Identifier: GPL-2.0
/* The ports of a test on its page, side by side. */
#include "output/markup.h"
#include "output/render.h"

/* More would not fit beside each other. */
#define PORTS_ACROSS 2

static void put_row(FILE *out, const char *label,
		    const struct pair_array *facts, size_t n)
{
	markup(out, "<tr><th>%s</th>", label);
	if (n == 2 &&
	    text_is(pair_text(&facts[0], label), pair_text(&facts[1], label)))
		markup(out, "<td colspan='2'>%s</td>", pair_text(facts, label));
	else
		for (size_t i = 0; i < n; i++)
			markup(out, "<td>%s</td>",
			       pair_text(&facts[i], label) ?: "");
	fputs("</tr>\n", out);
}

static void put_ports(FILE *out, struct inspected_port *const *ports, size_t n)
{
	struct pair_array facts[PORTS_ACROSS] = { { pair_type },
						  { pair_type } };

	fputs("<table class='facts'><tr><td></td>", out);
	for (size_t i = 0; i < n; i++) {
		port_facts(&facts[i], ports[i]);
		passing_facts(&facts[i], ports[i]);
		markup(out, "<th>%s%s</th>", ports[i]->dev,
		       ON(ports[i]->host.name));
	}
	fputs("</tr>\n", out);
	for (size_t i = 0; i < n; i++)
		for_each(fact, facts[i])
			if (!i || !pair_find(facts, fact->key))
				put_row(out, fact->key, facts, n);
	fputs("</table>\n", out);
	for (size_t i = 0; i < n; i++)
		array_clear(&facts[i]);
}

void render_equipment(FILE *out, const struct inspection *inspection)
{
	const struct inspected_port_array *ports = &inspection->ports;

	if (ports->n)
		fputs("<h2>Equipment and settings</h2>\n", out);
	if (ports->n > 1)
		fputs("<p class='about'>A line that is given once holds for both ports.</p>\n",
		      out);
	for (size_t i = 0; i < ports->n; i += PORTS_ACROSS)
		put_ports(out, ports->item + i,
			  MIN(ports->n - i, PORTS_ACROSS));
	for_each(port, *ports)
		for_each(finding, port->findings)
			markup(out,
			       "<p class='problem'><b>%s:</b> %s<br><b>Try:</b> %s</p>\n",
			       port->dev, finding->message, finding->advice);
}
