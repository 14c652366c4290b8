// SPDX-License-Identifier: GPL-2.0
/* Writes the profile: one device's settings plainly, and several as streams. */
#include <net/if.h>

#include "cli/pktgen/pktgen.h"
#include "output/text.h"

/* pktgen's name for a device may be "eth0@2". One with a variable is unknown. */
static void write_dev(FILE *out, const char *name)
{
	size_t len = strcspn(name, "@");

	if (len && len < IFNAMSIZ && strcspn(name, "$`\"'#;, \t") >= len)
		text_printf(out, "dev = %.*s\n", (int)len, name);
}

static void write_profile(FILE *out, const struct pktgen_devices *all,
			  const struct import *result)
{
	bool endless = false;

	fputs("# From pktgen's settings. Run it with: wirerate send --profile FILE\n"
	      "# Name the port there too, if none is given here.\n",
	      out);
	for_each(skipped, result->skipped)
		text_printf(out, "# Not carried over, from line %.0f: %s: %s\n",
			    skipped->line, skipped->setting, skipped->why);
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
		"it has no pktgen settings with literal values; give commands such as 'pkt_size 60', pgset or pg_set lines, or a copy of /proc/net/pktgen/DEV");
}

int pktgen_import(FILE *file, struct import *result)
{
	struct pktgen_devices all = {};
	size_t len;
	FILE *out;
	int err;

	result->skipped.known = true;
	err = pktgen_read(file, &all, result);
	if (!err)
		err = convert_all(&all, result);
	if (!err) {
		out = must(open_memstream(&result->profile, &len));
		write_profile(out, &all, result);
		fclose(out);
		for_each(skipped, result->skipped)
			line_add(&result->warnings,
				 "line %.0f: %s is not carried over: %s",
				 skipped->line, skipped->setting, skipped->why);
	}
	for (struct pktgen_device *dev = all.device; dev < all.device + all.n;
	     dev++) {
		free(dev->name);
		array_clear(&dev->settings);
		array_clear(&dev->options);
	}
	return err;
}
