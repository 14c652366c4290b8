// SPDX-License-Identifier: GPL-2.0
/* Reads pktgen's own report of a device, /proc/net/pktgen/DEV. */
#include "cli/pktgen/pktgen.h"

#define WORDS_MAX 64
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* Splits in place, up to any comment. Returns how many. */
static unsigned int split(char *line, char **words)
{
	unsigned int n = 0;
	char *rest = NULL;

	for (char *word = strtok_r(line, " \t", &rest);
	     word && *word != '#' && n < WORDS_MAX;
	     word = strtok_r(NULL, " \t", &rest))
		words[n++] = word;
	return n;
}

static bool is_label(const char *word)
{
	size_t len = strspn(word, LETTERS);

	return len && !strcmp(word + len, ":");
}

/* The report has "label: value" pairs, several to a line, some with no value. */
static int take_report_line(struct reader *r, struct pktgen_device *dev,
			    char *line)
{
	static const char *const renamed[][2] = {
		{ "Flags", "flag" },	     { "saddr", "src6" },
		{ "daddr", "dst6" },	     { "min_daddr", "dst6_min" },
		{ "max_daddr", "dst6_max" },
	};
	char *words[WORDS_MAX], value[LINE_MAX_LEN + 1], key[64];
	unsigned int n = split(line, words), i = 0;
	bool outer = n && !strcmp(words[0], "svlan_id:");
	int err = 0;

	while (!err && i < n) {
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
			err = reader_set(r, dev, "count",
					 value + strcspn(value, "0123456789"));
		else if (*value && strcmp(value, "::") != 0)
			err = reader_set(r, dev, key, value);
	}
	return err;
}

bool is_report_start(const char *line)
{
	return !strncmp(line, "Params:", 7);
}

/* Each device's report runs from "Params:" to "Current:". */
int reports_read(struct reader *r, char *line)
{
	struct pktgen_device *dev = NULL;
	char name[32];
	int err = 0;

	while (line) {
		/* The name stands in until the report gives its "ifname". */
		snprintf(name, sizeof(name), "$report%u", r->lines.number);
		if (is_report_start(line))
			err = reader_device(r, name, &dev);
		if (!strncmp(line, "Current:", 8))
			dev = NULL;
		if (dev && !err)
			err = take_report_line(r, dev, line);
		line = err ? NULL : lines_next(&r->lines, "");
	}
	return err;
}
