// SPDX-License-Identifier: GPL-2.0
/* What pktgen makes of a command that is written to one of its files. */
#include <ctype.h>

#include "cli/pktgen/script.h"

#define SETTINGS_MAX 1024
#define THREAD_FILE "kpktgend_"

static const char controls[] =
	" start stop reset rem_device_all clear_counters ";
static const char settings[] =
	" add_device max_before_softirq count delay rate ratep burst clone_skb pkt_size"
	" min_pkt_size max_pkt_size imix_weights frags dst_mac src_mac dstmac srcmac"
	" dst_mac_count src_mac_count vlan_id vlan_p vlan_cfi svlan_id svlan_p svlan_cfi"
	" mpls dst dst_min dst_max src_min src_max dst6 dst6_min dst6_max src6 tos"
	" traffic_class udp_src_min udp_src_max udp_dst_min udp_dst_max flows flowlen"
	" flag queue_map_min queue_map_max node xmit_mode skb_priority spi debug ";

struct key {
	char s[48];
};

static struct key key_of(const char *command)
{
	struct key key;

	command += strspn(command, " \t\n");
	snprintf(key.s, sizeof(key.s), "%.*s", (int)strcspn(command, " \t\n"),
		 command);
	for (char *p = key.s; *p && *p != '$'; p++)
		*p = (char)tolower((u8)*p);
	return key;
}

bool is_pktgen_command(const char *text)
{
	return word_among(key_of(text).s, settings) ||
	       word_among(key_of(text).s, controls);
}

/* Whether it is one of those that do, or may be once its variables are known. */
static bool may_limit_rate(const char *key)
{
	size_t len = strcspn(key, "$");

	if (!key[len])
		return word_among(key, " delay rate ratep ");
	return !strncmp(key, "delay", len) || !strncmp(key, "ratep", len);
}

const char *find_pktgen_setting(const char *text)
{
	const char *found = NULL;

	for (const char *p = text; *p; p += strspn(p, " \t\n\"'")) {
		if (word_among(key_of(p).s, settings) && p[strcspn(p, " \t")] &&
		    (!found || may_limit_rate(key_of(p).s)))
			found = p;
		p += strcspn(p, " \t\n\"'");
	}
	return found;
}

void reader_fail(struct reader *r, int err)
{
	if (!err || r->lines.err)
		return;
	r->lines.err = error_prefix(err, "line %u", r->lines.number);
	error_keep(&r->error, err);
}

void reader_name(struct reader *r, unsigned int line, const char *setting,
		 const char *why)
{
	pktgen_skip(r->result, line, setting, why);
	r->devices->needs_running = true;
}

static struct pktgen_device *find_device(struct reader *r, const char *name)
{
	for (unsigned int i = 0; i < r->devices->n; i++)
		if (!strcmp(r->devices->device[i].name, name))
			return &r->devices->device[i];
	return NULL;
}

struct pktgen_device *reader_device(struct reader *r, const char *name)
{
	struct pktgen_device *dev = find_device(r, name);
	struct pktgen_devices *all = r->devices;

	if (dev)
		return dev;
	if (all->n == PKTGEN_DEVICES_MAX) {
		reader_fail(r,
			    refuse("more than %d devices", PKTGEN_DEVICES_MAX));
		return NULL;
	}
	all->device[all->n] = (struct pktgen_device){ must(strdup(name)),
						      { pair_type },
						      { pair_type } };
	return &all->device[all->n++];
}

void pktgen_device_free(struct pktgen_device *dev)
{
	free(dev->name);
	array_clear(&dev->settings);
	array_clear(&dev->options);
}

void reader_set(struct reader *r, struct pktgen_device *dev, const char *key,
		const char *text)
{
	if (dev && dev->settings.n == SETTINGS_MAX)
		reader_fail(r, refuse("more than %d settings for one device",
				      SETTINGS_MAX));
	else if (dev)
		pair_set(&dev->settings, key, "%s", text)->line =
			r->lines.number;
}

void reader_set_flags(struct reader *r, struct pktgen_device *dev, char *names)
{
	char *rest = NULL, key[48];

	for (char *name = strtok_r(names, " \t", &rest); name && dev;
	     name = strtok_r(NULL, " \t", &rest)) {
		snprintf(key, sizeof(key), "flag %s", name + (*name == '!'));
		for (char *p = key + strlen("flag "); *p; p++)
			*p = (char)toupper((u8)*p);
		if (*name == '!')
			pair_delete(&dev->settings, key);
		else
			reader_set(r, dev, key, "");
	}
}

/* Some commands set what others do, or undo it. */
static void set_command(struct reader *r, struct pktgen_device *dev,
			const char *key, char *value)
{
	static const char *const implied[][3] = {
		{ "pkt_size", "min_pkt_size", "max_pkt_size" },
		{ "dst", "dst_min" },
		{ "dstmac", "dst_mac" },
		{ "srcmac", "src_mac" },
	};
	static const char *const undone[][4] = {
		{ "mpls", "vlan_id", "svlan_id" },
		{ "vlan_id", "mpls" },
		{ "svlan_id", "mpls" },
		{ "delay", "rate", "ratep" },
		{ "rate", "delay", "ratep" },
		{ "ratep", "delay", "rate" },
	};

	if (!strcmp(key, "flag")) {
		reader_set_flags(r, dev, value);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(undone); i++)
		for (size_t k = 1; !strcmp(key, undone[i][0]) && undone[i][k];
		     k++)
			pair_delete(&dev->settings, undone[i][k]);
	for (size_t i = 0; i < ARRAY_SIZE(implied); i++) {
		if (strcmp(key, implied[i][0]) != 0)
			continue;
		for (size_t k = 1; k < 3 && implied[i][k]; k++)
			reader_set(r, dev, implied[i][k], value);
		return;
	}
	reader_set(r, dev, key, value);
	/* pktgen turns a bit rate into a gap at once, with the size of the moment. */
	if (!strcmp(key, "rate"))
		reader_set(r, dev, "rate_size",
			   pair_text(&dev->settings, "min_pkt_size") ?: "60");
}

/* A script often ends by removing its devices, so that counts only if it adds more. */
static void drop_removed(struct pktgen_devices *all)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < all->n; i++) {
		if (all->device[i].removed)
			pktgen_device_free(&all->device[i]);
		else
			all->device[kept++] = all->device[i];
	}
	all->n = kept;
}

static const char *thread_of(const char *file)
{
	size_t len = strlen(THREAD_FILE);

	return !strncmp(file, THREAD_FILE, len) && is_literal(file) ?
		       file + len :
		       NULL;
}

static void add_device(struct reader *r, const char *file, const char *name)
{
	struct pktgen_device *dev;

	drop_removed(r->devices);
	dev = reader_device(r, name);
	if (thread_of(file))
		reader_set(r, dev, "cpu", thread_of(file));
	set_text(&r->device, name);
	r->added++;
}

static void take_control(struct reader *r, const char *file, const char *key,
			 const char *doubt)
{
	struct pktgen_devices *all = r->devices;
	bool resets = !strcmp(key, "reset");

	r->started |= all->n && !strcmp(key, "start");
	if (r->started && !doubt && !strcmp(key, "stop"))
		pktgen_skip(r->result, r->lines.number, key,
			    "give --time to end the run");
	if (r->started || (!resets && strcmp(key, "rem_device_all") != 0))
		return;
	for (unsigned int i = 0; i < all->n; i++) {
		struct pktgen_device *dev = &all->device[i];

		if (!resets &&
		    !text_is(thread_of(file), pair_text(&dev->settings, "cpu")))
			continue;
		if (doubt)
			reader_name(r, r->lines.number, key, doubt);
		dev->removed |= !doubt;
	}
}

/* The name of the device that @file is for, or NULL if only running would show. */
static const char *device_for(struct reader *r, const char *file)
{
	if (!*file || !strcmp(file, "pgctrl") ||
	    !strncmp(file, THREAD_FILE, strlen(THREAD_FILE)))
		return r->device ?: "";
	if (is_literal(file) || find_device(r, file) || !r->added)
		return file;
	/* pktgen has a file only for a device that was added. */
	return r->added == 1 && r->devices->n == 1 ? r->devices->device->name :
						     NULL;
}

static const char *why_not(const struct reader *r, const char *key,
			   const char *value, const char *device)
{
	if (!is_literal(key))
		return "what it sets is not literal, and nothing is run";
	if (!strcmp(key, "add_device"))
		return r->started ? "it is for a later run" : NULL;
	if (!is_literal(value))
		return "its value is not literal, and nothing is run";
	if (!device)
		return "its device is not literal, and nothing is run";
	return r->started ?
		       "it comes after start, and the profile has what was set before" :
		       NULL;
}

static void leave_out(struct reader *r, const char *key, const char *device,
		      const char *why)
{
	struct pktgen_device *dev = device ? find_device(r, device) : NULL;

	reader_name(r, r->lines.number, *key == '$' ? "a setting" : key, why);
	/* It may have been added, so no other file is sure to be for the only one. */
	if (!strcmp(key, "add_device"))
		r->added += 2;
	if (!may_limit_rate(key))
		return;
	if (dev)
		dev->rate_line = r->lines.number;
	else
		r->devices->rate_line = r->lines.number;
}

static void take_command(struct reader *r, const char *file, char *command,
			 const char *doubt)
{
	const char *device = device_for(r, file), *why;
	char *value = command + strspn(command, " \t");
	struct pktgen_device *dev;
	struct key key;

	value += strcspn(value, " \t=");
	if (*value == '=')
		*value = ' ';
	key = key_of(command);
	value += strspn(value, " \t=");
	for (size_t len = strlen(value); len && isblank((u8)value[len - 1]);)
		value[--len] = '\0';
	if (word_among(key.s, controls)) {
		take_control(r, file, key.s, doubt);
		return;
	}
	/* pktgen ignores a rate of 0, and keeps the one before. */
	if (!*key.s ||
	    (word_among(key.s, " rate ratep ") && !strcmp(value, "0")))
		return;
	why = doubt ?: why_not(r, key.s, value, device);
	if (why) {
		leave_out(r, key.s, strcmp(file, UNKNOWN_FILE) ? device : NULL,
			  why);
	} else if (!strcmp(key.s, "add_device")) {
		add_device(r, file, value);
	} else {
		dev = reader_device(r, device);
		set_textf(&r->device, "%s", device);
		if (dev)
			set_command(r, dev, key.s, value);
		if (dev && may_limit_rate(key.s))
			dev->rate_line = 0;
	}
}

void reader_write(struct reader *r, const char *file, const char *text,
		  const char *doubt)
{
	char *lines = must(strdup(text)), *rest = NULL;
	const char *newline = strchr(text + strspn(text, "\n"), '\n');

	if (!doubt && newline && newline[strspn(newline, " \t\n")])
		doubt = "it shares one write with others, and pktgen may take only the first";
	for (char *line = strtok_r(lines, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest))
		take_command(r, file, line, doubt);
	r->writes++;
	free(lines);
}
