// SPDX-License-Identifier: GPL-2.0
/* What a result keeps of the call that made it, so that it can be repeated. */
#include <ctype.h>

#include "cli/command.h"

static void put_word(FILE *out, const char *word)
{
	bool plain = *word;

	for (const char *p = word; *p; p++)
		plain &= isalnum((u8)*p) || strchr("_-.,:@%/=+", *p);
	fputs(plain ? " " : " '", out);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", out);
		else
			fputc(*word, out);
	fputs(plain ? "" : "'", out);
}

static void record_option(struct pair_array *options, const struct setting *s)
{
	char *key = NULL;
	const char *had;

	set_textf(&key, "%s%s%s", s->section ? s->section->name : "",
		  s->section ? "." : "", s->opt->name);
	had = pair_text(options, key);
	pair_set(options, key, "%s%s%s", had ?: "", had ? " " : "",
		 s->text ?: "yes");
	free(key);
}

void call_record(const struct call *call, char **argv, struct result *result)
{
	size_t len;
	FILE *line = must(open_memstream(&result->command_line, &len));

	fputs("wirerate", line);
	for (; *argv; argv++)
		put_word(line, *argv);
	fclose(line);
	result->options.known = true;
	for (unsigned int i = 0; i < call->nr_settings; i++)
		record_option(&result->options, &call->setting[i]);
	result_hide_secrets(result);
}
