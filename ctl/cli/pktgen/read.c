// SPDX-License-Identifier: GPL-2.0
/* Tells a script from pktgen's own report, and reads the second. */
#include <ctype.h>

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
static void take_report_line(struct reader *r, struct pktgen_device *dev,
			     char *line)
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
			reader_set(r, dev, "count",
				   value + strcspn(value, "0123456789"));
		else if (!strcmp(key, "Flags"))
			reader_set_flags(r, dev, value);
		else if (*value && strcmp(value, "::") != 0)
			reader_set(r, dev, key, value);
	}
}

/* Each device's report runs from "Params:" to "Current:". */
static void read_reports(struct reader *r, char *line)
{
	struct pktgen_device *dev = NULL;
	char name[32];

	for (; line; line = lines_next(&r->lines, "")) {
		snprintf(name, sizeof(name), "$report%u", r->lines.number);
		if (!strncmp(line, "Params:", 7))
			dev = reader_device(r, name);
		if (!strncmp(line, "Current:", 8))
			dev = NULL;
		if (dev)
			take_report_line(r, dev, line);
	}
}

int pktgen_read(FILE *file, struct pktgen_devices *devices,
		struct import *result)
{
	struct reader r = { { file }, .devices = devices, .result = result };
	char *line, *script;
	unsigned int number;
	size_t len;
	FILE *out = must(open_memstream(&script, &len));

	while ((line = lines_next(&r.lines, "")) &&
	       strncmp(line, "Params:", 7) != 0)
		fprintf(out, "%s\n", line);
	fclose(out);
	number = r.lines.number;
	if (!r.lines.err)
		script_read(&r, script);
	r.lines.number = number;
	if (!r.lines.err)
		read_reports(&r, line);
	free(script);
	free(r.device);
	if (r.error.err)
		return error_resume(&r.error);
	return error_prefix(r.lines.err, "line %u", r.lines.number);
}
