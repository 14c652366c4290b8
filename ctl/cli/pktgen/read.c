// SPDX-License-Identifier: GPL-2.0
/* Finds settings in bare commands, in shell scripts and in pktgen's own report. */
#include <ctype.h>

#include "base/lines.h"
#include "cli/pktgen/pktgen.h"

#define WORDS_MAX 64
#define SETTINGS_MAX 1024
#define PROC "/proc/net/pktgen/"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

struct reader {
	struct lines lines;
	struct pktgen_devices *devices;
	struct import *result;
	char device[128]; /* that bare and pgset commands are for */
	long thread; /* or the thread that they are for, if not negative */
	struct pair_array *report; /* the device whose report is being read */
	bool in_results;
};

/* Splits in place, as a shell would for quotes. Returns how many. */
static unsigned int split(char *line, char **words)
{
	unsigned int n = 0;

	while (*(line += strspn(line, " \t")) && n < WORDS_MAX) {
		char *to = line, quote = 0;

		words[n++] = to;
		for (; *line && (quote || !isblank((u8)*line)); line++) {
			if (*line == quote || (!quote && strchr("\"'", *line)))
				quote = (char)(quote ? 0 : *line);
			else
				*to++ = *line;
		}
		line += !!*line;
		*to = '\0';
	}
	return n;
}

/* Returns NULL for one too many. */
static struct pair_array *device(struct reader *r, const char *name)
{
	struct pktgen_devices *all = r->devices;

	for (unsigned int i = 0; i < all->n; i++)
		if (!strcmp(all->device[i].name, name))
			return &all->device[i].settings;
	if (all->n == PKTGEN_DEVICES_MAX) {
		r->lines.err =
			refuse("more than %d devices", PKTGEN_DEVICES_MAX);
		return NULL;
	}
	all->device[all->n] = (struct pktgen_device){ must(strdup(name)),
						      { pair_type },
						      { pair_type } };
	return &all->device[all->n++].settings;
}

static void set(struct reader *r, struct pair_array *dev, const char *key,
		const char *text)
{
	if (dev && dev->n == SETTINGS_MAX)
		r->lines.err = refuse("more than %d settings for one device",
				      SETTINGS_MAX);
	else if (dev)
		pair_set(dev, key, "%s", text)->line = r->lines.number;
}

static void set_flags(struct reader *r, struct pair_array *dev, char *names)
{
	char *rest = NULL, key[48];

	for (char *name = strtok_r(names, " \t", &rest); name && dev;
	     name = strtok_r(NULL, " \t", &rest)) {
		snprintf(key, sizeof(key), "flag %s", name + (*name == '!'));
		for (char *p = key + strlen("flag "); *p; p++)
			*p = (char)toupper((u8)*p);
		if (*name == '!')
			pair_delete(dev, key);
		else
			set(r, dev, key, "");
	}
}

/* Some commands set what others do, or undo it. */
static void set_command(struct reader *r, struct pair_array *dev,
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
		set_flags(r, dev, value);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(undone); i++)
		for (size_t k = 1; !strcmp(key, undone[i][0]) && undone[i][k];
		     k++)
			pair_delete(dev, undone[i][k]);
	for (size_t i = 0; i < ARRAY_SIZE(implied); i++) {
		if (strcmp(key, implied[i][0]) != 0)
			continue;
		for (size_t k = 1; k < 3 && implied[i][k]; k++)
			set(r, dev, implied[i][k], value);
		return;
	}
	set(r, dev, key, value);
	/* pktgen turns a bit rate into a gap at once, with the size of the moment. */
	if (!strcmp(key, "rate"))
		set(r, dev, "rate_size",
		    pair_text(dev, "min_pkt_size") ?: "60");
}

static void take_command(struct reader *r, const char *name, long thread,
			 char *command)
{
	char *key = command + strspn(command, " \t"), *value, cpu[24];
	struct pair_array *dev;

	value = key + strcspn(key, " \t");
	if (*value)
		*value++ = '\0';
	value += strspn(value, " \t");
	for (size_t len = strlen(value); len && isblank((u8)value[len - 1]);)
		value[--len] = '\0';
	for (char *p = key; *p; p++)
		*p = (char)tolower((u8)*p);

	if (!strcmp(key, "add_device")) {
		dev = device(r, value);
		snprintf(cpu, sizeof(cpu), "%ld", thread);
		if (thread >= 0)
			set(r, dev, "cpu", cpu);
		snprintf(r->device, sizeof(r->device), "%s", value);
	} else if (strpbrk(key, "$`") || strpbrk(value, "$`")) {
		pktgen_skip(r->result, r->lines.number, key,
			    "its value is not literal, and nothing is run");
	} else if (*key && strcmp(key, "start") != 0 &&
		   strcmp(key, "stop") != 0 && strcmp(key, "reset") != 0 &&
		   strcmp(key, "rem_device_all") != 0) {
		dev = device(r, name);
		if (dev)
			set_command(r, dev, key, value);
	}
}

static long thread_of(const char *text)
{
	return isdigit((u8)*text) ? strtol(text, NULL, 10) : -1;
}

/* Aims later commands at a file of pktgen's. False if @path is none. */
static bool aim(struct reader *r, const char *path)
{
	const char *name = strstr(path, PROC);

	if (!name)
		return false;
	name += strlen(PROC);
	r->thread = strncmp(name, "kpktgend_", 9) ? -1 : thread_of(name + 9);
	if (strncmp(name, "kpktgend_", 9) != 0 && strcmp(name, "pgctrl") != 0)
		snprintf(r->device, sizeof(r->device), "%s", name);
	return true;
}

static void take_words(struct reader *r, const char *name, long thread,
		       char **words, unsigned int n)
{
	char command[LINE_MAX_LEN + 1] = "";
	size_t len = 0;

	for (unsigned int i = 0;
	     i < n && *words[i] != '>' && len < sizeof(command); i++)
		len += snprintf(command + len, sizeof(command) - len, "%s ",
				words[i]);
	take_command(r, name, thread, command);
}

/* Lines of shell that set nothing. */
static bool is_shell(const char *word)
{
	static const char *const words =
		" if then else elif fi for while until do done case esac function local export"
		" source set trap exit return shift sleep cat grep echo printf modprobe pg_ctrl ";
	char padded[40];

	snprintf(padded, sizeof(padded), " %s ", word);
	return strstr(words, padded) ||
	       word[strspn(word, LETTERS "0123456789")];
}

static void take_script_line(struct reader *r, char *line)
{
	char *words[WORDS_MAX];
	unsigned int n = split(line, words);

	if (!n || (n > 1 && !strcmp(words[1], "()")))
		return;
	if (!strcmp(words[0], "pgset") ||
	    (!strcmp(words[0], "echo") && n > 2 && aim(r, words[n - 1])))
		take_words(r, r->device, r->thread, words + 1, n - 1);
	else if (!strcmp(words[0], "pg_set") && n > 2)
		take_words(r, words[1], -1, words + 2, n - 2);
	else if (!strcmp(words[0], "pg_thread") && n > 2)
		take_words(r, r->device, thread_of(words[1]), words + 2, n - 2);
	else if (strstr(words[n - 1], "PGDEV="))
		aim(r, words[n - 1]);
	else if (!is_shell(words[0]))
		take_words(r, r->device, r->thread, words, n);
}

static bool is_label(const char *word)
{
	size_t len = strspn(word, LETTERS);

	return len && !strcmp(word + len, ":");
}

/* The report has "label: value" pairs, several to a line, some with no value. */
static void take_report_line(struct reader *r, char *line)
{
	static const char *const renamed[][2] = {
		{ "saddr", "src6" },
		{ "daddr", "dst6" },
		{ "min_daddr", "dst6_min" },
		{ "max_daddr", "dst6_max" },
	};
	char *words[WORDS_MAX], value[LINE_MAX_LEN + 1], key[64];
	unsigned int n = split(line, words), i = 0;
	bool outer = n && !strcmp(words[0], "svlan_id:");

	while (i < n) {
		const char *label = words[i++];
		size_t len = 0;

		for (value[0] = '\0';
		     i < n && !is_label(words[i]) && len < sizeof(value); i++)
			len += snprintf(value + len, sizeof(value) - len,
					"%s%s", len ? " " : "", words[i]);
		snprintf(key, sizeof(key), "%s%.*s",
			 outer && *label == 'v' ? "s" : "",
			 (int)strcspn(label, ":"), label);
		for (size_t k = 0; k < ARRAY_SIZE(renamed); k++)
			if (!strcmp(key, renamed[k][0]))
				snprintf(key, sizeof(key), "%s", renamed[k][1]);
		if (!strcmp(key, "Params"))
			set(r, r->report, "count",
			    value + strcspn(value, "0123456789"));
		else if (!strcmp(key, "Flags"))
			set_flags(r, r->report, value);
		else if (*value && strcmp(value, "::") != 0)
			set(r, r->report, key, value);
	}
}

int pktgen_read(FILE *file, struct pktgen_devices *devices,
		struct import *result)
{
	struct reader r = { { file }, devices, result, .thread = -1 };
	char *line, name[32];

	while ((line = lines_next(&r.lines, "#"))) {
		if (!strncmp(line, "Params:", 7)) {
			snprintf(name, sizeof(name), "$report%u",
				 r.lines.number);
			r.report = device(&r, name);
			r.in_results = false;
		}
		r.in_results |= !strncmp(line, "Current:", 8);
		if (!r.report)
			take_script_line(&r, line);
		else if (!r.in_results)
			take_report_line(&r, line);
	}
	return error_prefix(r.lines.err, "line %u", r.lines.number);
}
