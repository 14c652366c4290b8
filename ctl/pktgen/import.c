// SPDX-License-Identifier: GPL-2.0
/* Writes the profile: one device's settings plainly, and several as streams. */
#include <net/if.h>

#include "pktgen/pktgen.h"
#include "render/text.h"

/* pktgen's name for a device may be "eth0@2". One with a variable is unknown. */
static void put_dev(json_object *spec, const char *name, json_object *dev)
{
	size_t len;

	name = res_str(dev, "ifname.text") ?: name;
	len = strcspn(name, "@");
	if (len && len < IFNAMSIZ && strcspn(name, "$`\"'#;, \t") >= len)
		res_set_fmt(spec, "dev", "%.*s", (int)len, name);
	json_object_object_del(dev, "ifname");
}

static void write_profile(FILE *out, json_object *specs, json_object *result)
{
	json_object *spec, *skipped;
	bool endless = false;

	fputs("# From pktgen's settings. Run it with: wirerate send --profile FILE\n"
	      "# Name the port there too, if none is given here.\n",
	      out);
	res_for_each(skipped, result, "skipped")
		text_printf(out, "# Not carried over, from line %llu: %s: %s\n",
			    res_u64(skipped, "line"),
			    text_of(skipped, "setting"),
			    text_of(skipped, "why"));
	res_for_each(spec, specs, "")
		endless |= !res_get(spec, "count");
	if (endless)
		fputs("time = forever\n", out);
	res_for_each(spec, specs, "") {
		if (res_len(specs, "") > 1)
			fprintf(out, "\n[pktgen-%zu]\n", spec_i);
		json_object_object_foreach(spec, key, value)
			text_printf(out, "%s = %s\n", key, text_of(value, ""));
	}
}

int pktgen_import(FILE *file, json_object *result)
{
	json_object *devices = res_new(),
		    *specs = must(json_object_new_array()), *skipped;
	bool understood = false;
	size_t len;
	char *text;
	FILE *out;
	int err;

	res_array(result, "skipped");
	err = pktgen_read(file, devices, result);
	json_object_object_foreach(devices, name, dev) {
		json_object *spec = res_object(specs, NULL);
		int settings;

		put_dev(spec, name, dev);
		settings = json_object_object_length(dev);
		err = err ?: pktgen_convert(dev, spec, result);
		understood |= json_object_object_length(dev) < settings;
	}
	if (!err && !understood)
		err = refuse(
			"it has no pktgen settings with literal values; give commands such as 'pkt_size 60', pgset or pg_set lines, or a copy of /proc/net/pktgen/DEV");
	if (!err) {
		out = must(open_memstream(&text, &len));
		write_profile(out, specs, result);
		fclose(out);
		res_set_str(result, "profile", text);
		free(text);
		res_for_each(skipped, result, "skipped")
			res_warn(result,
				 "line %llu: %s is not carried over: %s",
				 res_u64(skipped, "line"),
				 text_of(skipped, "setting"),
				 text_of(skipped, "why"));
	}
	json_object_put(devices);
	json_object_put(specs);
	return err;
}
