// SPDX-License-Identifier: GPL-2.0
/* Writes the profile: one device's settings plainly, and several as streams. */
#include "cli/pktgen/pktgen.h"
#include "output/doc.h"
#include "sys/route.h"

#define WHAT_WORKS                                                                        \
	"run the script, then 'wirerate import-pktgen /proc/net/pktgen/DEV' (or DEV@N); " \
	"run the kernel's pktgen_sample scripts as 'APPEND=yes ./SCRIPT -i DEV ...', "    \
	"which keeps the settings and sends nothing"

/* pktgen's name for a device may be "eth0@2". */
static void write_dev(FILE *out, const char *name)
{
	size_t len = strcspn(name, "@");

	if (len && len < PORT_NAME_SIZE && strcspn(name, "$`\"'#;, \t") >= len)
		text_printf(out, "dev = %.*s\n", (int)len, name);
}

static void write_profile(const struct reader *r)
{
	static const char flood[] =
		"with count 0 and no rate, the profile floods until it is stopped";
	bool endless = false, floods = false;
	size_t len;
	FILE *out = must(open_memstream(&r->result->profile, &len));

	fputs("# From pktgen's settings. Run it with: wirerate send --profile FILE\n"
	      "# Name the port there too, if none is given here.\n",
	      out);
	for_each(skipped, r->result->skipped)
		text_printf(out, "# Not carried over, from line %.0f: %s: %s\n",
			    skipped->line, skipped->setting, skipped->why);
	for_each(dev, r->devices) {
		if (pair_find(&dev->options, "count"))
			continue;
		endless = true;
		floods |= !pair_find(&dev->options, "rate");
	}
	if (floods) {
		fprintf(out, "# Note: %s\n", flood);
		line_add(&r->result->warnings, "%s", flood);
	}
	if (endless)
		fputs("time = forever\n", out);
	for_each(dev, r->devices) {
		if (r->devices.n > 1)
			fprintf(out, "\n[pktgen-%zu]\n",
				index_of(dev, r->devices));
		write_dev(out, dev->name);
		for_each(option, dev->options)
			text_printf(out, "%s = %s\n", option->key,
				    option->text);
	}
	fclose(out);
}

static int convert_all(struct reader *r)
{
	bool understood = false;

	for_each(dev, r->devices) {
		size_t settings;

		set_text(&dev->name,
			 pair_text(&dev->settings, "ifname") ?: dev->name);
		pair_delete(&dev->settings, "ifname");
		settings = dev->settings.n;
		if (pktgen_convert(dev, r->result))
			return ERR_REFUSED;
		understood |= dev->settings.n < settings;
	}
	if (understood)
		return 0;
	return refuse(
		"it has no pktgen settings, such as 'pkt_size 60', or pgset or pg_set lines");
}

static int by_line(const void *a, const void *b)
{
	const struct skipped *const *x = a, *const *y = b;

	if ((*x)->line != (*y)->line)
		return (*x)->line < (*y)->line ? -1 : 1;
	return strcmp((*x)->setting, (*y)->setting);
}

int pktgen_import(FILE *file, struct import *result)
{
	struct skipped_array *skipped = &result->skipped;
	struct reader r = { { file }, result, { pktgen_device_type } };
	char *line;
	int err = script_read(&r, &line);
	bool is_script = err || (!line && !r.lines.err);

	if (!err)
		err = reports_read(&r, line) ?: r.lines.err;
	err = error_prefix(err, "line %u", r.lines.number) ?: convert_all(&r);
	if (err && is_script)
		error_set("%s; %s", error_message(), WHAT_WORKS);
	skipped->known = true;
	if (skipped->n)
		qsort(skipped->item, skipped->n, sizeof(void *), by_line);
	for_each(each, *skipped)
		line_add(&result->warnings,
			 "line %.0f: %s is not carried over: %s", each->line,
			 each->setting, each->why);
	if (!err)
		write_profile(&r);
	array_clear(&r.devices);
	free(r.current);
	return err;
}
