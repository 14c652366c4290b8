// SPDX-License-Identifier: GPL-2.0
/* Drops the bulk of a saved result before it is parsed, which is what takes the time. */
#include "output/report/saved.h"

/* The lists and objects that batch_row_of() reads, at any depth. */
#define NEEDED                                                                       \
	" throughput reverse_throughput error_test verdict checks error inspection " \
	"ports adapter tx rx tcp raw options results batch "

/* Whether the value that follows the last key is needed. An item of a list has no key. */
static bool is_needed(const struct skim *s)
{
	return !s->key_len ||
	       strstr(NEEDED, TEXTF(" %.*s ", (int)s->key_len, s->key));
}

/* Passes over a part that is left out, up to its closing bracket, and counts its lines. */
static const char *skip(struct skim *s, const char *at, const char *end,
			size_t *lines)
{
	static const bool stops[256] = {
		['"'] = 1, ['\\'] = 1, ['\n'] = 1, ['['] = 1,
		[']'] = 1, ['{'] = 1,  ['}'] = 1,  ['\0'] = 1
	};

	for (; at < end; at++) {
		if (s->escaped) {
			s->escaped = false;
			continue;
		}
		while (!stops[(u8)*at])
			at++;
		if (at == end)
			break;
		*lines += *at == '\n';
		s->escaped = *at == '\\';
		s->in_text ^= *at == '"';
		if (s->in_text)
			continue;
		s->depth += *at == '[' || *at == '{';
		if ((*at == ']' || *at == '}') && !--s->depth)
			break;
	}
	return at;
}

static void keep(struct skim *s, char c)
{
	bool quote = c == '"' && !s->escaped;

	s->escaped = c == '\\' && !s->escaped;
	s->in_text ^= quote;
	if (s->in_text && !quote && s->key_len < sizeof(s->key))
		s->key[s->key_len++] = c;
	if (!s->in_text && (c == '[' || c == '{'))
		s->depth = !is_needed(s);
	if (s->in_text ? quote : c == '[' || c == '{' || c == ',')
		s->key_len = 0;
}

/* Line ends stay, so that an error names the right line. */
size_t skim_piece(struct skim *s, char *json, size_t len)
{
	const char *at = json, *end = json + len;
	char *to = json;

	while (at < end) {
		size_t lines = 0;

		if (s->depth) {
			at = skip(s, at, end, &lines);
			to = (char *)memset(to, '\n', lines) + lines;
		} else {
			keep(s, *at);
			*to++ = *at++;
		}
	}
	*to = '\0';
	return to - json;
}
