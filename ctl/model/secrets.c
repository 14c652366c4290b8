// SPDX-License-Identifier: GPL-2.0
/* Keeps passwords out of results, which people send to others. */
#include "base/format.h"
#include "model/model.h"

/* Each is a command, whose arguments and variables may hold a password. */
static const char *const commands[] = { "rsh", "wirerate-path" };

/* Inside single quotes, a shell needs each of those written as '\''. */
static char *as_quoted(const char *value)
{
	char *text = must(calloc(4 * strlen(value) + 1, 1)), *end = text;

	for (; *value; value++)
		end = *value == '\'' ? stpcpy(end, "'\\''") :
				       mempcpy(end, value, 1);
	return text;
}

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
		quoted = as_quoted(option->text);
		replace(&result->command_line, quoted, name.s);
		replace(&result->error.message, option->text, name.s);
		set_text(&option->text, name.s);
		free(quoted);
		hidden = true;
	}
	return hidden;
}
