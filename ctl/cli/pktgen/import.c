// SPDX-License-Identifier: GPL-2.0
/* Writes the profile: one device's settings plainly, and several as streams. */
#include "cli/pktgen/pktgen.h"
#include "output/text/text.h"
#include "sys/route.h"

#define HOW_TO_RUN \
	"for all of a script's settings, run it and then import /proc/net/pktgen/DEV"

/* pktgen's name for a device may be "eth0@2". One with a variable is unknown. */
static void write_dev(FILE *out, const char *name)
{
	size_t len = strcspn(name, "@");

	if (len && len < PORT_NAME_SIZE && strcspn(name, "$`\"'#;, \t") >= len)
		text_printf(out, "dev = %.*s\n", (int)len, name);
}

static void write_profile(FILE *out, const struct pktgen_devices *all,
			  const struct import *result,
			  const struct line_array *remarks)
{
	bool endless = false;

	fputs("# From pktgen's settings. Run it with: wirerate send --profile FILE\n"
	      "# Name the port there too, if none is given here.\n",
	      out);
	for_each(skipped, result->skipped)
		text_printf(out, "# Not carried over, from line %.0f: %s: %s\n",
			    skipped->line, skipped->setting, skipped->why);
	for_each(remark, *remarks)
		text_printf(out, "# Note: %s\n", remark->text);
	for (size_t i = 0; i < all->n; i++)
		endless |= !pair_find(&all->device[i].options, "count");
	if (endless)
		fputs("time = forever\n", out);
	for (size_t i = 0; i < all->n; i++) {
		if (all->n > 1)
			fprintf(out, "\n[pktgen-%zu]\n", i);
		write_dev(out, all->device[i].name);
		for_each(option, all->device[i].options)
			text_printf(out, "%s = %s\n", option->key,
				    option->text);
	}
}

static int convert_all(struct pktgen_devices *all, struct import *result)
{
	bool understood = false;

	for (struct pktgen_device *dev = all->device;
	     dev < all->device + all->n; dev++) {
		size_t settings;

		set_text(&dev->name,
			 pair_text(&dev->settings, "ifname") ?: dev->name);
		pair_delete(&dev->settings, "ifname");
		settings = dev->settings.n;
		if (pktgen_convert(dev, result))
			return ERR_REFUSED;
		understood |= dev->settings.n < settings;
	}
	if (understood)
		return 0;
	return refuse(
		"it has no pktgen settings with literal values; give commands such as 'pkt_size 60', pgset or pg_set lines, or a copy of /proc/net/pktgen/DEV%s",
		all->needs_running ? "; " HOW_TO_RUN : "");
}

/* send refuses the rate "unknown", so a limit that was left out never means a flood. */
static void guard_rates(struct pktgen_devices *all, struct line_array *remarks)
{
	struct line_array each = { line_type };

	for (struct pktgen_device *dev = all->device;
	     dev < all->device + all->n; dev++) {
		unsigned int line = dev->rate_line ?: all->rate_line;

		if (line) {
			pair_set(&dev->options, "rate", "unknown");
			line_add(
				&each,
				"line %u may limit the rate, so the profile runs only once you set its rate, or give --rate",
				line);
		} else if (!pair_find(&dev->options, "count") &&
			   !pair_find(&dev->options, "rate")) {
			line_add(
				&each,
				"with count 0 and no rate, the profile floods until it is stopped");
		}
	}
	lines_merge(remarks, &each);
	array_clear(&each);
}

/* What only running would name may be one of the others, and not a stream of its own. */
static bool may_be_fewer(const struct pktgen_devices *all)
{
	unsigned int named = 0;

	for (unsigned int i = 0; i < all->n; i++)
		named += *all->device[i].name &&
			 !strchr(all->device[i].name, '$');
	return named && named < all->n;
}

static int by_line(const void *a, const void *b)
{
	const struct skipped *const *x = a, *const *y = b;

	if ((*x)->line != (*y)->line)
		return (*x)->line < (*y)->line ? -1 : 1;
	return strcmp((*x)->setting, (*y)->setting);
}

/* A loop or a function meets one line many times. */
static void sort_skipped(struct skipped_array *skipped)
{
	size_t kept = 0;

	if (skipped->n)
		qsort(skipped->item, skipped->n, sizeof(void *), by_line);
	for (size_t i = 0; i < skipped->n; i++) {
		if (kept &&
		    !by_line(&skipped->item[kept - 1], &skipped->item[i]))
			record_free(skipped->item[i]);
		else
			skipped->item[kept++] = skipped->item[i];
	}
	skipped->n = kept;
}

static void conclude(struct pktgen_devices *all, struct import *result)
{
	struct line_array remarks = { line_type };
	size_t len;
	FILE *out = must(open_memstream(&result->profile, &len));

	guard_rates(all, &remarks);
	if (may_be_fewer(all))
		line_add(
			&remarks,
			"a device whose name is not literal became a stream of its own; if it is one of the others, move its settings there");
	if (all->needs_running)
		line_add(&remarks, HOW_TO_RUN);
	write_profile(out, all, result, &remarks);
	fclose(out);
	for_each(remark, remarks)
		line_add(&result->warnings, "%s", remark->text);
	array_clear(&remarks);
}

int pktgen_import(FILE *file, struct import *result)
{
	struct pktgen_devices all = {};
	int err;

	result->skipped.known = true;
	err = pktgen_read(file, &all, result);
	if (!err)
		err = convert_all(&all, result);
	sort_skipped(&result->skipped);
	for_each(skipped, result->skipped)
		line_add(&result->warnings,
			 "line %.0f: %s is not carried over: %s", skipped->line,
			 skipped->setting, skipped->why);
	if (!err)
		conclude(&all, result);
	while (all.n)
		pktgen_device_free(&all.device[--all.n]);
	return err;
}
