/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows a shell script as far as that can be done without running anything.
 * In any text here, a '$' marks a part that only running it would show.
 */
#ifndef WR_PKTGEN_SCRIPT_H
#define WR_PKTGEN_SCRIPT_H

#include <limits.h>

#include "cli/pktgen/pktgen.h"

#define NESTING_MAX 64
#define NAME_LETTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* It points into the script's text. */
struct token {
	enum {
		TOKEN_END,
		TOKEN_WORD, /* with its quotes */
		TOKEN_DOCUMENT, /* the lines of a here-document */
		TOKEN_REDIRECT,
		TOKEN_OPERATOR, /* a newline too */
	} kind;
	unsigned int line, len;
	const char *text;
};

/* The tokens from @at up to @end. */
struct span {
	const struct token *at, *end;
};

struct script {
	struct reader *reader;
	/* A variable's line is the number of the assignment that set it. */
	struct pair_array variables;
	unsigned int assignments, depth;
	size_t work; /* in bytes expanded, which functions and loops multiply */
	bool has_sourced; /* so a variable that it never set may have a value */
	unsigned int line; /* of the command that runs the text in hand; else 0 */
	bool has_shebang;
	bool is_shell; /* it is more than a list of pktgen's commands */
	struct skipped_array strays; /* what such a list would have by mistake */

	/* Why the command in hand may not run, by its block or by what went before. */
	const char *doubt, *cut;
	unsigned int cut_assignments;
	char *piped; /* what the last command printed */

	struct frame {
		const struct line_array *arguments; /* NULL if they are unknown */
		size_t shifted;
		const struct frame *caller;
		struct pair_array hidden; /* the variables that its locals hide */
		unsigned int line; /* of the call */
		bool is_uncalled;
	} *frame;

	unsigned int nr_functions;
	struct function {
		char *name;
		struct span body;
		bool called;
	} *functions;
};

static inline bool is_literal(const char *text)
{
	return !strchr(text, '$');
}

/* tokens.c. The caller frees @tokens, which end in TOKEN_END, also on failure. */
int tokens_split(const char *text, unsigned int *line, struct token **tokens);
/* Past the quote, escape or substitution at @p, or else its byte; NULL if it never ends. */
const char *tokens_skip(const char *p);
/* @words has a space on both sides of each. */
bool token_among(const struct token *token, const char *words);
bool word_among(const char *word, const char *words);

/* expand.c. Adds what @token stands for to @words; with @whole, as one. */
void expand(struct script *s, const struct token *token, bool whole,
	    struct line_array *words);
void variable_set(struct script *s, const char *name, const char *value);
/* Makes one unknown; or each that was set after so many @assignments. */
void variable_forget(struct script *s, const char *name);
void variables_forget(struct script *s, unsigned int assignments);
/* The same for every name in @text. */
void variables_forget_in(struct script *s, const char *text);
/* Keeps the variable in @hidden, for variables_restore(). */
void variable_hide(struct script *s, const char *name,
		   struct pair_array *hidden);
void variables_restore(struct script *s, struct pair_array *hidden);

/* commands.c: follows one simple command. */
void command_follow(struct script *s, struct span tokens);

/* script.c. Follows text that the script would run, under @doubt if that is given. */
void script_follow(struct script *s, const char *text, const char *doubt);
/* False if the script has no function called @words[@first]. */
bool script_call(struct script *s, const struct line_array *words,
		 size_t first);
/* Fails the script once it has taken too much work. */
void script_check_work(struct script *s);
/* For exit, return, break and continue. */
void script_cut(struct script *s, const char *word);

#endif
