// SPDX-License-Identifier: GPL-2.0
/* Splits a script into words and operators, as a shell does. */
#include <ctype.h>

#include "cli/pktgen/script.h"

#define WORD_ENDS " \t\n\f\v;&|<>()"

struct splitter {
	const char *at;
	unsigned int line;
	struct token *tokens;
	size_t n, room;
	size_t line_start; /* the first token of the line in hand */
};

static bool among(const char *text, size_t len, const char *words)
{
	const char *p = words;

	if (!len || memchr(text, ' ', len))
		return false;
	while ((p = memmem(p + 1, strlen(p + 1), text, len)))
		if (p[-1] == ' ' && p[len] == ' ')
			return true;
	return false;
}

bool token_among(const struct token *token, const char *words)
{
	return among(token->text, token->len, words);
}

bool word_among(const char *word, const char *words)
{
	return among(word, strlen(word), words);
}

static const char *skip(const char *p, bool quoted, unsigned int depth);

/* Past the @close that matches the bracket or quote at @p. */
static const char *skip_to(const char *p, char close, unsigned int depth)
{
	char open = *p++;

	while (p && *p && *p != close && depth < NESTING_MAX)
		p = *p == open ?
			    skip_to(p, close, depth + 1) :
			    skip(p, close == '"' || close == '`', depth + 1);
	return p && *p == close ? p + 1 : NULL;
}

static const char *skip(const char *p, bool quoted, unsigned int depth)
{
	static const char brackets[] = "(){}[]";
	const char *bracket = *p == '$' && p[1] ? strchr(brackets, p[1]) : NULL;

	if (*p == '\\' && p[1])
		return p + 2;
	if (bracket && (bracket - brackets) % 2 == 0)
		return skip_to(p + 1, bracket[1], depth);
	if (*p == '`' || (*p == '"' && !quoted))
		return skip_to(p, *p, depth);
	if (*p != '\'' || quoted)
		return p + 1;
	p = strchr(p + 1, '\'');
	return p ? p + 1 : NULL;
}

const char *tokens_skip(const char *p)
{
	return skip(p, false, 0);
}

/* Arithmetic, a [[ test ]], an array and a <(command) are one word each. */
static const char *word_end(const char *p)
{
	if (!strncmp(p, "[[ ", 3)) {
		while (p && *p && strncmp(p, "]]", 2) != 0)
			p = tokens_skip(p);
		return p && *p ? p + 2 : NULL;
	}
	if (*p == '(' || (strchr("<>", *p) && p[1] == '('))
		return skip_to(p + (*p != '('), ')', 0);
	while (p && *p && !strchr(WORD_ENDS, *p))
		p = *p == '=' && p[1] == '(' ? skip_to(p + 1, ')', 0) :
					       tokens_skip(p);
	return p;
}

/* The length of the first of @marks that is at @p, or 0. */
static size_t mark_len(const char *p, const char *const *marks)
{
	for (; *marks; marks++)
		if (!strncmp(p, *marks, strlen(*marks)))
			return strlen(*marks);
	return 0;
}

static void pass(struct splitter *s, const char *end)
{
	for (; s->at < end; s->at++)
		s->line += *s->at == '\n';
}

static void add(struct splitter *s, int kind, const char *end)
{
	if (s->n == s->room) {
		s->room = 2 * s->room + 16;
		s->tokens = must(
			reallocarray(s->tokens, s->room, sizeof(*s->tokens)));
	}
	s->tokens[s->n++] = (struct token){ kind, s->line, end - s->at, s->at };
	pass(s, end);
}

static bool ends_document(const char *line, const struct token *mark)
{
	for (unsigned int i = 0; i < mark->len; i++)
		if (!strchr("\"'\\", mark->text[i]) && mark->text[i] != *line++)
			return false;
	return !*line || *line == '\n';
}

/* Each here-document of the line that has just ended takes the place of its mark. */
static void take_documents(struct splitter *s)
{
	for (; s->line_start + 1 < s->n; s->line_start++) {
		struct token *mark = &s->tokens[s->line_start + 1];
		const char *end = s->at;

		if (!token_among(mark - 1, " << <<- ") ||
		    mark->kind != TOKEN_WORD)
			continue;
		while (*end && !ends_document(end, mark)) {
			end += strcspn(end, "\n");
			end += !!*end;
		}
		*mark = (struct token){ TOKEN_DOCUMENT, s->line, end - s->at,
					s->at };
		pass(s, end + strcspn(end, "\n"));
	}
}

static int take_token(struct splitter *s)
{
	static const char *const redirects[] = { "&>>", "&>", "<<<", "<<-",
						 "<<",	">>", ">|",  ">&",
						 "<&",	"<>", ">",   "<",
						 NULL };
	static const char *const operators[] = { "&&", "||", "|&", ";",	 "&",
						 "|",  "(",  ")",  "\n", NULL };
	const char *p = s->at, *end = isdigit((u8)*p) ? p + 1 : p;
	bool bracketed = strchr("(<>", *p) && p[1] == '(';

	if (!bracketed && mark_len(end, redirects)) {
		add(s, TOKEN_REDIRECT, end + mark_len(end, redirects));
	} else if (!bracketed && mark_len(p, operators)) {
		add(s, TOKEN_OPERATOR, p + mark_len(p, operators));
		if (*p == '\n')
			take_documents(s);
	} else {
		end = word_end(p);
		if (!end)
			return refuse("a quote or a bracket does not close");
		add(s, TOKEN_WORD, end);
	}
	return 0;
}

int tokens_split(const char *text, unsigned int *line, struct token **tokens)
{
	struct splitter s = { text, *line };
	int err = 0;

	while (!err && *s.at) {
		if (*s.at != '\n' && isspace((u8)*s.at))
			s.at++;
		else if (!strncmp(s.at, "\\\n", 2))
			pass(&s, s.at + 2);
		else if (*s.at == '#')
			s.at += strcspn(s.at, "\n");
		else
			err = take_token(&s);
	}
	add(&s, TOKEN_END, s.at);
	*tokens = s.tokens;
	if (err)
		*line = s.line;
	return err;
}
