// SPDX-License-Identifier: GPL-2.0
/* What pktgen makes of a command that is written to one of its files. */
#include <ctype.h>

#include "cli/pktgen/pktgen.h"

#define DEVICES_MAX 256
#define SETTINGS_MAX 1024

/* The commands of pgctrl, of a thread's file, and of a device's file. */
static const char controls[] = " start stop reset ";
static const char thread_commands[] =
	" add_device rem_device_all max_before_softirq ";
static const char settings[] =
	" clear_counters count delay rate ratep burst clone_skb pkt_size"
	" min_pkt_size max_pkt_size imix_weights frags dst_mac src_mac dstmac srcmac"
	" dst_mac_count src_mac_count vlan_id vlan_p vlan_cfi svlan_id svlan_p svlan_cfi"
	" mpls dst dst_min dst_max src_min src_max dst6 dst6_min dst6_max src6 tos"
	" traffic_class udp_src_min udp_src_max udp_dst_min udp_dst_max flows flowlen"
	" flag queue_map_min queue_map_max node xmit_mode skb_priority spi debug ";

/* Whether @text starts with one of @words, which have a space on both sides. */
static bool starts_with_any(const char *text, const char *words)
{
	return strcasestr(words,
			  TEXTF(" %.*s ", (int)strcspn(text, " "), text));
}

bool is_pktgen_command(const char *text)
{
	return starts_with_any(text, controls) ||
	       starts_with_any(text, thread_commands) ||
	       starts_with_any(text, settings);
}

int reader_device(struct reader *r, const char *name,
		  struct pktgen_device **dev)
{
	for_each(had, r->devices) {
		*dev = had;
		if (!strcmp(had->name, name))
			return 0;
	}
	if (r->devices.n == DEVICES_MAX)
		return refuse("more than %d devices", DEVICES_MAX);
	if (text_is(array_at(r->devices, 0)->name, ""))
		return refuse(
			"the settings before it name no device; put add_device first");
	*dev = array_add(&r->devices);
	set_text(&(*dev)->name, name);
	return 0;
}

static int set(struct reader *r, struct pktgen_device *dev, const char *key,
	       const char *text)
{
	if (dev->settings.n == SETTINGS_MAX)
		return refuse("more than %d settings for one device",
			      SETTINGS_MAX);
	pair_set(&dev->settings, key, "%s", text)->line = r->lines.number;
	return 0;
}

int reader_set(struct reader *r, struct pktgen_device *dev, const char *key,
	       char *value)
{
	char *rest = NULL, flag[48];
	int err = 0;

	if (strcmp(key, "flag") != 0)
		return set(r, dev, key, value);
	for (char *name = strtok_r(value, " ", &rest); name && !err;
	     name = strtok_r(NULL, " ", &rest)) {
		snprintf(flag, sizeof(flag), "flag %s", name + (*name == '!'));
		for (char *p = flag + strlen("flag "); *p; p++)
			*p = (char)toupper((u8)*p);
		if (*name == '!')
			pair_delete(&dev->settings, flag);
		else
			err = set(r, dev, flag, "");
	}
	return err;
}

/* Some commands set what others do, or undo it. */
static int set_command(struct reader *r, struct pktgen_device *dev,
		       const char *key, char *value)
{
	static const char *const aliases[][2] = {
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

	for (size_t i = 0; i < ARRAY_SIZE(undone); i++)
		for (size_t k = 1; !strcmp(key, undone[i][0]) && undone[i][k];
		     k++)
			pair_delete(&dev->settings, undone[i][k]);
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (!strcmp(key, aliases[i][0]))
			key = aliases[i][1];
	if (!strcmp(key, "pkt_size"))
		return set(r, dev, "min_pkt_size", value) ?:
			       set(r, dev, "max_pkt_size", value);
	/* pktgen turns a bit rate into a gap at once, with the size of the moment. */
	if (!strcmp(key, "rate") &&
	    set(r, dev, "rate_size",
		pair_text(&dev->settings, "min_pkt_size") ?: "60"))
		return ERR_REFUSED;
	return reader_set(r, dev, key, value);
}

/* A script often ends by removing its devices, so that counts only if it adds more. */
static int add_device(struct reader *r, const char *cpu, const char *name)
{
	struct pktgen_device *dev;

	for (size_t i = r->devices.n; i--;)
		if (r->devices.item[i]->removed)
			array_delete(&r->devices, i);
	set_text(&r->current, name);
	if (reader_device(r, name, &dev))
		return ERR_REFUSED;
	return cpu ? set(r, dev, "cpu", cpu) : 0;
}

/* With no @cpu, it removes those of every thread. */
static void remove_devices(struct reader *r, const char *cpu)
{
	for_each(dev, r->devices)
		if (!cpu || text_is(cpu, pair_text(&dev->settings, "cpu")))
			dev->removed = true;
}

/* The profile is of the first run, so a later setting is only named. */
static int take_after_start(struct reader *r, const char *key)
{
	if (starts_with_any(key, " delay rate ratep "))
		return refuse(
			"%s comes after start, and a profile has one rate; import each run's settings apart",
			key);
	if (!strcmp(key, "stop"))
		reader_skip(r, key, "give --time to end the run");
	else if (!starts_with_any(
			 key, " start reset rem_device_all clear_counters "))
		reader_skip(
			r, key,
			"it comes after start, and the profile has what was set before");
	return 0;
}

static int take_setting(struct reader *r, const char *file, const char *key,
			char *value)
{
	struct pktgen_device *dev;

	/* pktgen ignores a rate of 0, and keeps the one before. */
	if (starts_with_any(key, " rate ratep ") && !strcmp(value, "0"))
		return 0;
	if (*file)
		set_text(&r->current, file);
	return reader_device(r, r->current ?: "", &dev) ?:
		       set_command(r, dev, key, value);
}

/* Leaves the key in @command, in lower case, and returns the value. */
static char *split_value(char *command)
{
	char *end = command + strcspn(command, " ="),
	     *value = end + strspn(end, " =");

	for (size_t len = strlen(value); len && value[len - 1] == ' ';)
		value[--len] = '\0';
	*end = '\0';
	for (char *p = command; *p; p++)
		*p = (char)tolower((u8)*p);
	return value;
}

int reader_write(struct reader *r, const char *file, char *command)
{
	char *key = command + strspn(command, " "), *value = split_value(key);
	size_t len = strlen(THREAD_FILE);
	const char *cpu = strncmp(file, THREAD_FILE, len) ? NULL : file + len;

	if (!isalpha((u8)*key) ||
	    (*file &&
	     (starts_with_any(key, thread_commands) != !!cpu ||
	      starts_with_any(key, controls) != !strcmp(file, "pgctrl"))))
		return refuse("'%s' is not a command for /proc/net/pktgen/%s",
			      key, *file ? file : "DEV");
	if (r->started)
		return take_after_start(r, key);
	if (!strcmp(key, "add_device"))
		return add_device(r, cpu, value);
	if (!strcmp(key, "start"))
		r->started = r->devices.n;
	else if (starts_with_any(key, " reset rem_device_all "))
		remove_devices(r, cpu);
	else if (!strcmp(key, "max_before_softirq"))
		reader_skip(r, key, "it does nothing in pktgen either");
	else if (!starts_with_any(key, " stop clear_counters "))
		return take_setting(r, file, key, value);
	return 0;
}
