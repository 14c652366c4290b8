/* SPDX-License-Identifier: GPL-2.0 */
/* Results for a test to judge. Include this after cmocka.h. */
#ifndef WR_UNIT_PARSE_H
#define WR_UNIT_PARSE_H

#include "result.h"

static inline __printf(1, 2) json_object *parse(const char *fmt, ...)
{
	char text[2048];
	json_object *o;
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(text, sizeof(text), fmt, ap);
	va_end(ap);
	o = json_tokener_parse(text);
	assert_non_null(o);
	return o;
}

#endif
