// SPDX-License-Identifier: GPL-2.0
/* Reads pktgen's own report of a device, /proc/net/pktgen/DEV. */
#include "cli/pktgen/pktgen.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* The next word of the line, up to any comment; as for strtok_r(). */
static char *next_word(char *line, char **rest)
{
	char *word = strtok_r(line, " \t", rest);

	return word && *word != '#' ? word : NULL;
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
	char value[LINE_MAX_LEN + 1], *rest, *word = next_word(line, &rest);
	bool outer = text_is(word, "svlan_id:");
	int err = 0;

	while (!err && word) {
		const char *key = TEXTF("%s%.*s",
					outer && *word == 'v' ? "s" : "",
					(int)strcspn(word, ":"), word);
		char *end = value;

		/* The words are no longer than the line that they are from. */
		*value = '\0';
		while ((word = next_word(NULL, &rest)) && !is_label(word))
			end = stpcpy(stpcpy(end, *value ? " " : ""), word);
		for (size_t k = 0; k < ARRAY_SIZE(renamed); k++)
			if (!strcmp(key, renamed[k][0]))
				key = renamed[k][1];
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
	int err = 0;

	while (line) {
		/* The name stands in until the report gives its "ifname". */
		if (is_report_start(line))
			err = reader_device(
				r, TEXTF("$report%u", r->lines.number), &dev);
		if (!strncmp(line, "Current:", 8))
			dev = NULL;
		if (dev && !err)
			err = take_report_line(r, dev, line);
		line = err ? NULL : lines_next(&r->lines, "");
	}
	return err;
}
