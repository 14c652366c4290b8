// SPDX-License-Identifier: GPL-2.0
#include "base/error.h"

#define WARNINGS_MAX 64

static __thread char message[ERROR_MAX];
static char *warnings[WARNINGS_MAX + 1];

void error_set(const char *fmt, ...)
{
	char text[sizeof(message)];
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(text, sizeof(text), fmt, ap);
	va_end(ap);
	memcpy(message, text, strlen(text) + 1);
}

const char *error_message(void)
{
	return message;
}

int error_prefix(int err, const char *fmt, ...)
{
	char *prefix = format_args(fmt);

	if (err)
		error_set("%.511s: %s", prefix, message);
	free(prefix);
	return err;
}

void error_keep(struct error *kept, int err)
{
	if (!err || kept->err)
		return;
	kept->err = err;
	memcpy(kept->message, message, sizeof(message));
}

int error_resume(const struct error *kept)
{
	if (kept->err)
		error_set("%s", kept->message);
	return kept->err;
}

void warning_add(const char *fmt, ...)
{
	size_t i = 0;
	char *text = format_args(fmt);

	while (warnings[i] && strcmp(warnings[i], text) != 0)
		i++;
	if (warnings[i] || i == WARNINGS_MAX)
		free(text);
	else
		warnings[i] = text;
}

const char *warning_at(size_t i)
{
	return i < WARNINGS_MAX ? warnings[i] : NULL;
}

void warnings_clear(void)
{
	for (size_t i = 0; warnings[i]; i++) {
		free(warnings[i]);
		warnings[i] = NULL;
	}
}
