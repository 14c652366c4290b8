// SPDX-License-Identifier: GPL-2.0
/* What a result keeps of the call that made it, so that it can be repeated. */
#include "base/format.h"
#include "cli/command.h"

static void record_option(struct pair_array *options, const struct setting *s)
{
	const char *key = TEXTF("%s%s%s", s->section ? s->section->name : "",
				s->section ? "." : "", s->opt->name);
	const char *had = pair_text(options, key);

	pair_set(options, key, "%s%s%s", had ?: "", had ? " " : "",
		 s->text ?: "yes");
}

void call_record(const struct call *call, char **argv, struct result *result)
{
	set_text(&result->command_line, "wirerate");
	for (; *argv; argv++) {
		char *word = shell_quote(*argv);

		set_textf(&result->command_line, "%s %s", result->command_line,
			  word);
		free(word);
	}
	result->options.known = true;
	for (unsigned int i = 0; i < call->nr_settings; i++)
		record_option(&result->options, &call->setting[i]);
	result_hide_secrets(result);
}
