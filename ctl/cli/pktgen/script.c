// SPDX-License-Identifier: GPL-2.0
/* Which of a script's commands are sure to run: its blocks, loops and functions. */
#include "cli/pktgen/script.h"

#define FUNCTIONS_MAX 256
#define WORK_MAX (16 << 20)

static const char by_condition[] = "it is under a condition";
static const char by_exit[] = "it comes after exit";
static const char by_return[] = "a return before it may skip it";
static const char by_break[] = "a break or continue before it may skip it";

static void follow(struct script *s, struct span tokens, const char *doubt);

static bool starts_command(const struct token *before)
{
	return before->kind == TOKEN_OPERATOR ||
	       token_among(before, " if then elif else while until do { ! ");
}

static const struct block {
	const char *openers, *closer, *doubt;
} blocks[] = {
	{ " { ", " } " },
	{ " if ", " fi " },
	{ " for while until select ", " done ", by_condition },
	{ " case ", " esac ", by_condition },
	{ " ( ", " ) ", "it is in a subshell" },
};

static const struct block *block_at(const struct token *t)
{
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		if (token_among(t, blocks[i].openers))
			return &blocks[i];
	return NULL;
}

/* What lies between the opener at @tokens.at and its closer, or the end. */
static struct span inside(struct script *s, struct span tokens)
{
	const struct block *block = block_at(tokens.at);
	const struct token *t = tokens.at + 1;

	for (unsigned int depth = 1; t < tokens.end; t++) {
		s->work++;
		/* "function NAME {" is the one opener that follows a plain word. */
		if (t->kind != TOKEN_OPERATOR && !starts_command(t - 1) &&
		    !(t - 2 > tokens.at && token_among(t - 2, " function ")))
			continue;
		depth += token_among(t, block->openers);
		depth -= token_among(t, block->closer);
		if (!depth)
			break;
	}
	return (struct span){ tokens.at + 1, t };
}

static const struct token *next_operator(struct span tokens)
{
	while (tokens.at < tokens.end && tokens.at->kind != TOKEN_OPERATOR)
		tokens.at++;
	return tokens.at;
}

void script_check_work(struct script *s)
{
	if (s->work > WORK_MAX && !s->reader->lines.err)
		reader_fail(
			s->reader,
			refuse("its functions and loops come to over %d MiB",
			       WORK_MAX >> 20));
}

void script_cut(struct script *s, const char *word)
{
	bool exits = !strcmp(word, "exit");

	/* A script that gives up sends nothing, so the rest is as sure as before. */
	if (s->cut || (exits && s->doubt))
		return;
	s->cut = exits ? by_exit : *word == 'r' ? by_return : by_break;
	s->cut_assignments = s->assignments;
}

static void end_cut(struct script *s, const char *before, const char *cut)
{
	if (before || s->cut != cut)
		return;
	variables_forget(s, s->cut_assignments);
	s->cut = NULL;
}

/* False if the shell would have to find them. */
static bool list_items(struct script *s, struct span head,
		       struct line_array *items)
{
	bool listed = head.end - head.at > 1 &&
		      token_among(head.at + 1, " in ");

	for (const struct token *t = head.at + 2; listed && t < head.end; t++)
		expand(s, t, false, items);
	for_each(item, *items)
		listed &= !strpbrk(item->text, "$*?{");
	return listed;
}

/* A loop over plain words is followed for each, and any other once. */
static void follow_for(struct script *s, struct span loop)
{
	struct span head = { loop.at, loop.at }, body = loop;
	unsigned int writes = s->reader->writes, from = s->assignments;
	char *name = must(strndup(loop.at->text, loop.at->len));
	struct line_array items = { line_type };
	const char *cut = s->cut;

	while (body.at < body.end && !token_among(body.at, " do "))
		body.at++;
	head.end = next_operator((struct span){ loop.at, body.at });
	if (list_items(s, head, &items)) {
		for_each(item, items) {
			variable_set(s, name, item->text);
			follow(s, body, NULL);
		}
	} else {
		variables_forget_in(s, name);
		follow(s, body, NULL);
		variables_forget(s, from);
		if (s->reader->writes > writes)
			reader_name(
				s->reader, s->line ?: loop.at->line, "the loop",
				"how often it runs is not known, so its lines are read once");
	}
	end_cut(s, cut, by_break);
	array_clear(&items);
	free(name);
}

static struct function *find_function(struct script *s, const char *name)
{
	for (unsigned int i = s->nr_functions; i--;)
		if (!strcmp(s->functions[i].name, name))
			return &s->functions[i];
	return NULL;
}

/* Returns the token after the definition at @tokens.at, or NULL if it is none. */
static const struct token *define(struct script *s, struct span tokens)
{
	const struct token *name =
		tokens.at + token_among(tokens.at, " function ");
	const struct token *t = name + 1;
	struct function *f;

	if (t + 1 < tokens.end && token_among(t, " ( ") &&
	    token_among(t + 1, " ) "))
		t += 2;
	else if (name == tokens.at)
		return NULL;
	while (t < tokens.end && *t->text == '\n')
		t++;
	if (t >= tokens.end || !block_at(t))
		return NULL;
	tokens.at = t;
	t = MIN(inside(s, tokens).end + 1, tokens.end);
	if (s->nr_functions == FUNCTIONS_MAX) {
		reader_fail(s->reader,
			    refuse("more than %d functions", FUNCTIONS_MAX));
		return t;
	}
	f = &s->functions[s->nr_functions++];
	*f = (struct function){ must(strndup(name->text, name->len)),
				{ tokens.at, t } };
	s->is_shell = true;
	return t;
}

static void follow_function(struct script *s, struct function *f,
			    struct frame *frame, const char *doubt)
{
	struct frame *caller = s->frame;
	const char *cut = s->cut;

	f->called = true;
	frame->caller = caller;
	frame->hidden.type = pair_type;
	frame->is_uncalled |= caller->is_uncalled;
	s->frame = frame;
	follow(s, f->body, doubt);
	end_cut(s, cut, by_return);
	variables_restore(s, &frame->hidden);
	s->frame = caller;
}

bool script_call(struct script *s, const struct line_array *words, size_t first)
{
	struct function *f =
		find_function(s, array_at(*words, first)->text ?: "");
	struct line_array arguments = { line_type };
	struct frame frame = { &arguments, .line = s->reader->lines.number };

	if (!f)
		return false;
	for (size_t i = first + 1; i < words->n; i++)
		line_add(&arguments, "%s", words->item[i]->text);
	follow_function(s, f, &frame, NULL);
	array_clear(&arguments);
	return true;
}

/* How many tokens a case's "a | b)" at @tokens.at has; 0 if it is none. */
static size_t pattern_len(struct span tokens)
{
	const struct token *t = tokens.at + 1;

	while (t + 2 < tokens.end && token_among(t, " | "))
		t += 2;
	return t < tokens.end && token_among(t, " ) ") ? t + 1 - tokens.at : 0;
}

/* Follows the command or block at @tokens.at, and returns the token after it. */
static const struct token *follow_one(struct script *s, struct span tokens)
{
	const struct block *block = block_at(tokens.at);
	const struct token *end = block ? NULL : define(s, tokens);
	struct span inner;

	if (end)
		return end;
	if (!block) {
		if (pattern_len(tokens))
			return tokens.at + pattern_len(tokens);
		end = next_operator(tokens);
		command_follow(s, (struct span){ tokens.at, end });
		return end;
	}
	inner = inside(s, tokens);
	/* Past "WORD in". */
	if (token_among(tokens.at, " case "))
		inner.at = MIN(inner.at + 2, inner.end);
	if (token_among(tokens.at, " for ") && inner.at < inner.end) {
		follow_for(s, inner);
	} else {
		const char *cut = s->cut;

		follow(s, inner, block->doubt);
		if (token_among(tokens.at, " while until select "))
			end_cut(s, cut, by_break);
	}
	set_text(&s->piped, NULL);
	return MIN(inner.end + 1, tokens.end);
}

/* As follow_one(), for what runs only if the command before it had some outcome. */
static const struct token *follow_chained(struct script *s, struct span tokens)
{
	unsigned int from = s->assignments;
	const char *outer = s->doubt;
	const struct token *end;

	s->doubt = outer ?: by_condition;
	end = follow_one(s, tokens);
	s->doubt = outer;
	variables_forget(s, from);
	return end;
}

static void follow_list(struct script *s, struct span tokens,
			unsigned int *doubted)
{
	bool chained = false, awaited = false, piping = false, wrote = false;

	while (tokens.at < tokens.end && !s->reader->lines.err) {
		const struct token *t = tokens.at++;
		unsigned int writes = s->reader->writes;

		if (token_among(t, " then ") && *doubted == UINT_MAX) {
			s->doubt = s->doubt ?: by_condition;
			*doubted = s->assignments;
		} else if (token_among(t, " && || | |& ")) {
			/* A setting is taken to succeed. */
			chained |= token_among(t, wrote ? " || " : " && || ");
			awaited = true;
			piping = token_among(t, " | |& ");
		} else if (t->kind == TOKEN_OPERATOR && !block_at(t)) {
			chained &= awaited;
		} else if (!token_among(t, " then elif else do ! ")) {
			if (!piping)
				set_text(&s->piped, NULL);
			tokens.at = (chained ? follow_chained : follow_one)(
				s, (struct span){ t, tokens.end });
			wrote = s->reader->writes > writes;
			awaited = false;
			piping = false;
		}
	}
}

/* Whatever was assigned under a doubt is unknown after it. */
static void follow(struct script *s, struct span tokens, const char *doubt)
{
	unsigned int doubted = doubt ? s->assignments : UINT_MAX;
	const char *outer = s->doubt;

	s->work += tokens.end - tokens.at;
	if (++s->depth > NESTING_MAX)
		reader_fail(s->reader, refuse("it nests or calls over %d deep",
					      NESTING_MAX));
	script_check_work(s);
	s->doubt = outer ?: doubt;
	follow_list(s, tokens, &doubted);
	s->doubt = outer;
	s->depth--;
	if (doubted != UINT_MAX)
		variables_forget(s, doubted);
}

static struct span split(struct script *s, const char *text,
			 struct token **tokens)
{
	unsigned int line = s->line ?: 1;
	int err = tokens_split(text, &line, tokens);
	struct span all = { *tokens, *tokens };

	if (err && !s->reader->lines.err)
		s->reader->lines.number = s->line ?: line;
	reader_fail(s->reader, err);
	while (all.end->kind != TOKEN_END)
		all.end++;
	s->work += strlen(text);
	return all;
}

/* A function's body points into the text that defined it. */
static void forget_functions(struct script *s, unsigned int kept)
{
	while (s->nr_functions > kept)
		free(s->functions[--s->nr_functions].name);
}

void script_follow(struct script *s, const char *text, const char *doubt)
{
	unsigned int line = s->line, functions = s->nr_functions;
	struct token *tokens;

	s->line = s->reader->lines.number;
	follow(s, split(s, text, &tokens), doubt);
	forget_functions(s, functions);
	free(tokens);
	s->line = line;
}

/* A trap, a variable or another file may call them. */
static void follow_uncalled(struct script *s)
{
	for (unsigned int i = 0; i < s->nr_functions; i++) {
		struct frame frame = { .is_uncalled = true };

		if (!s->functions[i].called)
			follow_function(
				s, &s->functions[i], &frame,
				"no line that is followed calls its function");
	}
}

void script_read(struct reader *reader, const char *text)
{
	struct frame top = { .hidden = { pair_type } };
	struct script s = {
		.reader = reader,
		.variables = { pair_type },
		.has_shebang = !strncmp(text + strspn(text, "\n"), "#!", 2),
		.strays = { skipped_type },
		.frame = &top,
		.functions = must(calloc(FUNCTIONS_MAX, sizeof(*s.functions))),
	};
	struct token *tokens;

	follow(&s, split(&s, text, &tokens), NULL);
	s.cut = NULL;
	follow_uncalled(&s);
	for_each(stray, s.strays)
		if (!s.is_shell && !s.has_shebang)
			pktgen_skip(reader->result, (unsigned int)stray->line,
				    stray->setting,
				    "pktgen has no such command");
	forget_functions(&s, 0);
	array_clear(&s.strays);
	array_clear(&s.variables);
	array_clear(&top.hidden);
	free(s.functions);
	free(s.piped);
	free(tokens);
}
