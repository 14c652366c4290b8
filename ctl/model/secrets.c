// SPDX-License-Identifier: GPL-2.0
/* Keeps passwords out of results, which people send to others. */
#include "base/format.h"
#include "model/model.h"

/* Each is a command, whose arguments and variables may hold a password. */
static const char *const commands[] = { "rsh", "wirerate-path" };

static void replace(char **text, const char *old, const char *new)
{
	const char *found;

	for (size_t at = 0; *text && (found = strstr(*text + at, old));
	     at += strlen(new)) {
		at = found - *text;
		set_textf(text, "%.*s%s%s", (int)at, *text, new,
			  found + strlen(old));
	}
}

bool result_hide_secrets(struct result *result)
{
	bool hidden = false;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct pair *option = pair_find(&result->options, commands[i]);
		struct fmt name;
		char *quoted;

		if (!option || !option->text || !*option->text)
			continue;
		name = program_of(option->text);
		quoted = shell_escape(option->text);
		replace(&result->command_line, quoted, name.s);
		replace(&result->error.message, option->text, name.s);
		set_text(&option->text, name.s);
		free(quoted);
		hidden = true;
	}
	return hidden;
}
