// SPDX-License-Identifier: GPL-2.0
/* A script's variables, and what its words stand for. */
#include <ctype.h>

#include "base/lines.h"
#include "cli/pktgen/script.h"

#define VARIABLES_MAX 1024
#define WORDS_MAX 256
/* What a word costs beside its bytes. */
#define WORD_WORK 32

struct expansion {
	struct script *script;
	struct line_array *words;
	bool whole, begun;
	size_t len;
	char text[LINE_MAX_LEN + 1];
};

void variable_set(struct script *s, const char *name, const char *value)
{
	if (s->variables.n < VARIABLES_MAX)
		pair_set(&s->variables, name, "%s", value)->line =
			++s->assignments;
	else
		reader_fail(s->reader,
			    refuse("more than %d variables", VARIABLES_MAX));
}

/* Each unknown value has a mark of its own, so that two devices stay apart. */
void variable_forget(struct script *s, const char *name)
{
	char mark[64];

	snprintf(mark, sizeof(mark), "${%.40s:%u}", name, s->assignments);
	variable_set(s, name, mark);
}

void variables_forget(struct script *s, unsigned int assignments)
{
	if (assignments == s->assignments)
		return;
	s->work += s->variables.n;
	for_each(variable, s->variables)
		if (variable->line > assignments)
			set_textf(&variable->text, "${%.40s:%u}", variable->key,
				  variable->line);
}

void variable_hide(struct script *s, const char *name,
		   struct pair_array *hidden)
{
	const struct pair *variable = pair_find(&s->variables, name);

	if (pair_find(hidden, name))
		return;
	if (variable)
		record_copy(array_add(hidden), variable);
	else
		set_text(&array_add(hidden)->key, name);
}

void variables_restore(struct script *s, struct pair_array *hidden)
{
	for_each(old, *hidden) {
		pair_delete(&s->variables, old->key);
		if (old->text)
			record_copy(array_add(&s->variables), old);
	}
	array_clear(hidden);
}

static void end_word(struct expansion *e)
{
	struct script *s = e->script;

	s->work += WORD_WORK + e->len;
	script_check_work(s);
	if (e->len == LINE_MAX_LEN)
		e->text[e->len - 1] = '$';
	if (e->words->n == WORDS_MAX)
		set_text(&e->words->item[WORDS_MAX - 1]->text, "$...");
	else if (e->begun)
		line_add(e->words, "%.*s", (int)e->len, e->text);
	e->begun = false;
	e->len = 0;
}

static void put(struct expansion *e, const char *text, size_t len, bool splits)
{
	e->script->work += len;
	script_check_work(e->script);
	for (size_t i = 0; i < len && !e->script->reader->lines.err; i++) {
		if (splits && !e->whole && isspace((u8)text[i])) {
			end_word(e);
			continue;
		}
		e->begun = true;
		if (e->len < LINE_MAX_LEN)
			e->text[e->len++] = text[i];
	}
}

/* The value of a variable or a numbered argument; NULL if it was never set. */
static const char *value_of(struct script *s, const char *name)
{
	const struct line_array *arguments = s->frame->arguments;
	double index;

	if (!isdigit((u8)*name))
		return pair_text(&s->variables, name);
	if (!arguments || *name == '0')
		return NULL;
	index = strtod(name, NULL) - 1 + (double)s->frame->shifted;
	return array_at(*arguments, index)->text ?: "";
}

static void put_arguments(struct expansion *e, bool quoted, bool apart)
{
	const struct frame *f = e->script->frame;

	if (!f->arguments)
		put(e, "$@", 2, false);
	for (size_t i = f->shifted; f->arguments && i < f->arguments->n; i++) {
		const char *text = f->arguments->item[i]->text;

		if (i > f->shifted)
			put(e, " ", 1, !quoted || apart);
		put(e, text, strlen(text), !quoted);
	}
}

static void put_span(struct expansion *e, const char *p, const char *end,
		     bool quoted);

/* For ${NAME:-DEFAULT} and its kin, as if the script were given no arguments. */
static void put_default(struct expansion *e, const char *name, const char *p,
			const char *end, bool quoted)
{
	size_t from = e->len;
	char *value;

	put_span(e, p + 1, end, quoted || *p == '=');
	if (*p != '=')
		return;
	value = must(strndup(e->text + from, e->len - from));
	variable_set(e->script, name, value);
	free(value);
}

/* From after the '$' or the '${', up to @end. */
static void put_variable(struct expansion *e, const char *p, const char *end,
			 bool quoted)
{
	size_t len = MIN(strspn(p, NAME_LETTERS), (size_t)(end - p));
	const char *rest = p + len, *how = rest + (*rest == ':'), *value;
	bool has_default = len && how < end && strchr("-=", *how);
	char name[64];

	if (end - p == 1 && strchr("@*", *p)) {
		put_arguments(e, quoted, *p == '@');
		return;
	}
	snprintf(name, sizeof(name), "%.*s", (int)len, p);
	value = value_of(e->script, name);
	if (has_default &&
	    (value ? !*value && *rest == ':' : !e->script->has_sourced)) {
		put_default(e, name, how, end, quoted);
	} else if (value && (rest == end || has_default)) {
		put(e, value, strlen(value), !quoted);
	} else {
		put(e, "$", 1, false);
		put(e, name, strlen(name), false);
	}
}

/* What a command prints is unknown, but it may set something all the same. */
static void put_output(struct expansion *e, const char *p, const char *end)
{
	char *command = must(strndup(p, end - p)), mark[16];
	struct script *s = e->script;

	if (*p != '(')
		script_follow(s, command, "it is inside a substitution");
	/* Arithmetic can assign. */
	else if (strchr(command, '=') || strstr(command, "++") ||
		 strstr(command, "--"))
		variables_forget_in(s, command);
	free(command);
	put(e, mark, snprintf(mark, sizeof(mark), "$%zu", s->work), false);
}

void variables_forget_in(struct script *s, const char *text)
{
	char name[64];

	while (*text) {
		size_t len = strspn(text, NAME_LETTERS);

		snprintf(name, sizeof(name), "%.*s", (int)len, text);
		if (len && !isdigit((u8)*name))
			variable_forget(s, name);
		text += len ?: 1;
	}
}

/* Takes the '$' or '`' at @p, and returns what follows its part. */
static const char *put_dollar(struct expansion *e, const char *p,
			      const char *limit, bool quoted)
{
	const char *end = tokens_skip(p);
	size_t len = isdigit((u8)p[1]) ? 1 : strspn(p + 1, NAME_LETTERS);

	if (!end || end > limit) {
		put(e, "$", 1, false);
		return limit;
	}
	if (*p == '`' || p[1] == '(') {
		put_output(e, p + 1 + (*p == '$'), end - 1);
	} else if (end > p + 1) {
		put_variable(e, p + (p[1] == '{' ? 2 : 1), end - 1, quoted);
	} else {
		end = MIN(p + 1 + (len ?: p[1] && strchr("@*#?$!", p[1])),
			  limit);
		put_variable(e, p + 1, end, quoted);
	}
	return end;
}

static void put_span(struct expansion *e, const char *p, const char *end,
		     bool quoted)
{
	while (p < end) {
		const char *next = p + 1;

		if (*p == '$' || *p == '`') {
			next = put_dollar(e, p, end, quoted);
		} else if (*p == '\\' && next < end &&
			   (!quoted || strchr("$`\"\\\n", *next))) {
			put(e, next, 1, *next == '\n');
			next++;
		} else if (!quoted && strchr("\"'", *p)) {
			next = MIN(tokens_skip(p) ?: end + 1, end + 1);
			e->begun = true;
			if (*p == '"')
				put_span(e, p + 1, next - 1, true);
			else
				put(e, p + 1, next - p - 2, false);
		} else {
			put(e, p, 1, false);
		}
		p = next;
	}
}

void expand(struct script *s, const struct token *token, bool whole,
	    struct line_array *words)
{
	struct expansion *e = must(malloc(sizeof(*e)));

	e->script = s;
	e->words = words;
	e->whole = whole;
	e->begun = whole;
	e->len = 0;
	put_span(e, token->text, token->text + token->len,
		 token->kind == TOKEN_DOCUMENT);
	end_word(e);
	free(e);
}
