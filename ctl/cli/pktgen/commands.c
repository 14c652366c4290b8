// SPDX-License-Identifier: GPL-2.0
/* What one simple command of a script does to its variables, and to pktgen. */
#include <ctype.h>

#include "cli/pktgen/script.h"

/* Under /proc, or under a process's folder there. */
#define PROC "net/pktgen"
#define UNKNOWN_TEXT "$output"

struct simple {
	struct script *script;
	struct line_array words;
	size_t first; /* the command's name, past sudo and the like */
	struct line_array files; /* that its output goes to */
	char *input; /* may be NULL */
	char *output; /* NULL if it is unknown */
};

static const char *word_at(const struct simple *c, size_t i)
{
	if (!c->words.n || c->first + i >= c->words.n)
		return "";
	return c->words.item[c->first + i]->text;
}

/* The caller frees it. */
static char *words_from(const struct simple *c, size_t first)
{
	char *text;
	size_t len;
	FILE *out = must(open_memstream(&text, &len));

	for (size_t i = first; c->first + i < c->words.n; i++)
		fprintf(out, "%s%s", i > first ? " " : "", word_at(c, i));
	fclose(out);
	return text;
}

static bool was_given(const struct frame *frame, const char *text)
{
	size_t len = strcspn(text, " \t\n");

	for (size_t i = 0; frame->arguments && i < frame->arguments->n; i++)
		if (!strncmp(frame->arguments->item[i]->text, text, len))
			return true;
	return false;
}

static void write_to_path(struct script *s, const char *path, const char *text)
{
	const char *slash = strrchr(path, '/'),
		   *file = slash ? slash + 1 : path;
	unsigned int *line = &s->reader->lines.number;

	/* The arguments of a function that nobody calls stand for nothing. */
	if (s->frame->is_uncalled && *text == '$' &&
	    (isdigit((u8)text[1]) || text[1] == '@'))
		return;
	/* A setting's line is where it was written, and not where it is passed on. */
	for (const struct frame *f = s->frame; was_given(f, text);
	     f = f->caller)
		*line = f->line;
	reader_write(s->reader, strcmp(path, "$PGDEV") ? file : "", text,
		     s->doubt ?: s->cut);
}

/* @path from the folder of the last cd, less any "//" or "/./". The caller frees it. */
static char *full_path(const struct script *s, const char *path)
{
	const char *folder = pair_text(&s->variables, "PWD");
	char *full = NULL, *to;

	if (folder && !strchr("/$", *path))
		set_textf(&full, "%.*s/%s", PATH_MAX, folder, path);
	else
		set_text(&full, path);
	to = full;
	for (const char *p = full; *p; p++) {
		if (!strncmp(p, "/./", 3))
			p++;
		else if (strncmp(p, "//", 2) != 0)
			*to++ = *p;
	}
	*to = '\0';
	return full;
}

static bool mentions_pktgen(const char *text)
{
	return strstr(text, PROC) || strstr(text, "PGDEV") ||
	       strstr(text, "pgset") || strstr(text, "pg_set");
}

/* The setting in @text, which may be NULL, if that is for pktgen and not prose. */
static const char *setting_within(const char *text)
{
	if (!text || !(mentions_pktgen(text) || is_pktgen_command(text)))
		return NULL;
	return find_pktgen_setting(text);
}

/* A file that only running would show is pktgen's if the text is for pktgen. */
static bool is_for_pktgen(const struct simple *c, const char *path)
{
	char *full = full_path(c->script, path);
	bool is = strstr(full, PROC) || strstr(path, "PGDEV") ||
		  text_is(path, pair_text(&c->script->variables, "PGDEV"));

	if (!is && c->output && !is_literal(full))
		is = is_pktgen_command(c->output) ||
		     (*path == '$' && *c->output == '$');
	free(full);
	return is;
}

static void write_output(const struct simple *c, const char *path)
{
	const char *text = c->output ?: UNKNOWN_TEXT;
	struct script *s = c->script;

	if (!is_for_pktgen(c, path)) {
		if (mentions_pktgen(text) && setting_within(text))
			reader_write(s->reader, UNKNOWN_FILE,
				     setting_within(text),
				     "it is put in a file, which is not read");
		return;
	}
	s->is_shell = true;
	if (strcmp(path, UNKNOWN_FILE) != 0)
		write_to_path(s, path, text);
	else
		reader_write(s->reader, path, text,
			     "where its descriptor leads is not followed");
}

static void on_echo(struct simple *c)
{
	bool escapes = false;
	size_t i = 1;

	for (; word_among(word_at(c, i), " -n -e -E -ne -en "); i++)
		escapes |= !!strchr(word_at(c, i), 'e');
	c->output = words_from(c, i);
	for (char *p = c->output; escapes && (p = strstr(p, "\\n"));) {
		p[0] = ' ';
		p[1] = '\n';
	}
}

/* The format is used again while arguments are left. */
static void on_printf(struct simple *c)
{
	size_t len, next = 2, before;
	FILE *out = must(open_memstream(&c->output, &len));

	if (!strcmp(word_at(c, 1), "-v"))
		variable_forget(c->script, word_at(c, 2));
	do {
		before = next;
		for (const char *p = word_at(c, 1); *p; p++) {
			if (!strchr("%\\", *p) || !p[1])
				fputc(*p, out);
			else if (*p++ == '%' && strchr("sdiu", *p))
				fputs(word_at(c, next++), out);
			else
				fputc(p[-1] == '\\' && *p == 'n' ? '\n' : '$',
				      out);
		}
	} while (next > before && c->first + next < c->words.n);
	fclose(out);
}

static void on_cat(struct simple *c)
{
	if (!*word_at(c, 1))
		set_text(&c->output, c->input);
}

static void on_tee(struct simple *c)
{
	set_text(&c->output, c->input);
	for (size_t i = 1; *word_at(c, i); i++)
		if (*word_at(c, i) != '-')
			line_add(&c->files, "%s", word_at(c, i));
}

static void set_on_pgdev(struct simple *c, size_t first)
{
	struct script *s = c->script;
	char *text = words_from(c, first);

	write_to_path(s, pair_text(&s->variables, "PGDEV") ?: "$PGDEV", text);
	free(text);
}

/* A script's own pgset may take other arguments. */
static void on_pgset(struct simple *c)
{
	c->script->is_shell = true;
	if (!*word_at(c, 2) || !script_call(c->script, &c->words, c->first))
		set_on_pgdev(c, 1);
}

/* The helpers of the kernel's samples. */
static void on_helper(struct simple *c)
{
	bool control = strstr(word_at(c, 0), "ctrl");
	bool thread = strstr(word_at(c, 0), "thread");
	char *text = words_from(c, control ? 1 : 2), *file = NULL;

	set_textf(&file, "%s%s", thread ? "kpktgend_" : "",
		  control ? "pgctrl" : word_at(c, 1));
	c->script->is_shell = true;
	write_to_path(c->script, file, text);
	free(file);
	free(text);
}

static void on_source(struct simple *c)
{
	c->script->has_sourced = true;
	reader_name(c->script->reader, c->script->reader->lines.number,
		    word_at(c, 0), "it runs another file, which is not read");
}

static void on_eval(struct simple *c)
{
	char *text = words_from(c, 1);

	script_follow(c->script, text, NULL);
	free(text);
}

static void on_trap(struct simple *c)
{
	if (mentions_pktgen(word_at(c, 1)))
		script_follow(c->script, word_at(c, 1), "it is in a trap");
}

static void on_shell(struct simple *c)
{
	if (word_among(word_at(c, 1), " -c -ec -ce -xc "))
		script_follow(c->script, word_at(c, 2), NULL);
	else if (c->input && (!*word_at(c, 1) ||
			      word_among(word_at(c, 1), " - -s -e -es -x ")))
		script_follow(c->script, c->input, NULL);
	else
		on_source(c);
}

static void assign(struct script *s, const char *word,
		   struct pair_array *hidden)
{
	size_t len = strspn(word, NAME_LETTERS);
	char *name = must(strndup(word, len));

	if (hidden)
		variable_hide(s, name, hidden);
	/* Not followed: appending, and arrays. */
	if (word[len] == '=' && word[len + 1] != '(')
		variable_set(s, name, word + len + 1);
	else if (len && (word[len] || hidden))
		variable_forget(s, name);
	free(name);
}

static void on_declare(struct simple *c)
{
	bool local = !word_among(word_at(c, 0), " export readonly ");
	struct script *s = c->script;

	for (size_t i = 1; *word_at(c, i); i++)
		if (*word_at(c, i) != '-')
			assign(s, word_at(c, i),
			       local ? &s->frame->hidden : NULL);
}

static void on_read(struct simple *c)
{
	for (size_t i = 1; *word_at(c, i); i++)
		if (!strchr(word_at(c, i), ' '))
			variables_forget_in(c->script, word_at(c, i));
}

static void on_cd(struct simple *c)
{
	char *folder = full_path(c->script, word_at(c, 1));

	variable_set(c->script, "PWD", folder);
	free(folder);
}

static void on_shift(struct simple *c)
{
	c->script->frame->shifted +=
		*word_at(c, 1) ? (u8)strtoul(word_at(c, 1), NULL, 10) : 1;
}

static void on_cut(struct simple *c)
{
	script_cut(c->script, word_at(c, 0));
}

static void on_nothing(struct simple *c)
{
}

static const struct {
	const char *names;
	void (*follow)(struct simple *c);
	bool is_helper; /* it is known better than the script's own function */
} builtins[] = {
	{ " pgset ", on_pgset, true },
	{ " pg_set pg_thread pg_ctrl proc_cmd ", on_helper, true },
	{ " echo ", on_echo },
	{ " printf ", on_printf },
	{ " cat ", on_cat },
	{ " tee ", on_tee },
	{ " source . ", on_source },
	{ " eval ", on_eval },
	{ " trap ", on_trap },
	{ " sh bash dash ", on_shell },
	{ " export readonly local declare typeset ", on_declare },
	{ " read unset let getopts mapfile ", on_read },
	{ " cd pushd popd ", on_cd },
	{ " shift ", on_shift },
	{ " exit return break continue ", on_cut },
	{ " : [ test true false set sleep wait modprobe rmmod ls grep egrep fgrep"
	  " head tail watch info warn err die log logger ",
	  on_nothing },
};

static void add_stray(struct script *s, const char *word)
{
	struct skipped *stray = array_add(&s->strays);

	stray->line = s->reader->lines.number;
	set_text(&stray->setting, word);
}

/* Whatever else is given one of pktgen's settings or files may be setting it. */
static void on_other(struct simple *c)
{
	const char *name = word_at(c, 0);
	struct script *s = c->script;
	char *text = words_from(c, 0);
	const char *setting = setting_within(c->input) ?:
				      find_pktgen_setting(text);

	if (setting || mentions_pktgen(text) || *name == '$') {
		char why[80];

		snprintf(why, sizeof(why),
			 "it goes through '%.40s', which is not run", name);
		reader_write(s->reader, UNKNOWN_FILE, setting ?: "$command",
			     why);
	} else if (*name == '.' || strstr(name, ".sh")) {
		on_source(c);
	} else {
		add_stray(s, name);
	}
	free(text);
}

static void dispatch(struct simple *c)
{
	const char *name = word_at(c, 0), *base = strrchr(name, '/');
	struct script *s = c->script;
	size_t i = 0;

	while (i < ARRAY_SIZE(builtins) &&
	       !word_among(base ? base + 1 : name, builtins[i].names))
		i++;
	if ((i == ARRAY_SIZE(builtins) || !builtins[i].is_helper) &&
	    script_call(s, &c->words, c->first))
		return;
	if (i < ARRAY_SIZE(builtins))
		builtins[i].follow(c);
	else if (!strncmp(name, "((", 2) && strpbrk(name, "=+-"))
		variables_forget_in(s, name);
	else if (is_pktgen_command(name) && !s->has_shebang)
		set_on_pgdev(c, 0);
	else if (*name && !strchr("([", *name))
		on_other(c);
}

/* Past what only runs the rest: sudo with its flags, a prompt, or $SUDO. */
static void skip_prefixes(struct simple *c)
{
	for (;; c->first++) {
		const char *word = word_at(c, 0);

		if (!word_among(
			    word,
			    " sudo doas command builtin env exec time nohup ! $ ") &&
		    !(c->first && *word == '-') &&
		    !(*word == '$' &&
		      word_among(word_at(c, 1), " echo printf tee sh bash ")))
			return;
	}
}

static bool is_assignment(const struct token *t)
{
	size_t len = strspn(t->text, NAME_LETTERS);

	return len && len < t->len && !isdigit((u8)*t->text) &&
	       (t->text[len] == '=' || t->text[len] == '[' ||
		!strncmp(t->text + len, "+=", 2));
}

/* @t is the operator, and the next token its word. */
static void take_redirect(struct simple *c, const struct token *t)
{
	struct line_array words = { line_type };
	const char *word;

	expand(c->script, t + 1, true, &words);
	word = array_at(words, 0)->text ?: "";
	if (token_among(t, " << <<- <<< "))
		set_text(&c->input, word);
	else if (token_among(t, " < "))
		set_text(&c->input, NULL);
	else if (token_among(t, " > >> >| 1> 1>> 1>| 1<> &> &>> "))
		line_add(&c->files, "%s", word);
	/* Where a descriptor of the script's own leads is not followed. */
	else if (token_among(t, " >& 1>& ") && !word_among(word, " 1 2 - "))
		line_add(&c->files, UNKNOWN_FILE);
	array_clear(&words);
}

/* Returns how many of the words are assignments that come before the command. */
static size_t take_tokens(struct simple *c, struct span tokens)
{
	size_t assignments = 0;

	for (const struct token *t = tokens.at; t < tokens.end; t++) {
		if (t->kind == TOKEN_REDIRECT) {
			if (t + 1 < tokens.end)
				take_redirect(c, t++);
			continue;
		}
		if (is_assignment(t) && assignments == c->words.n)
			assignments++;
		expand(c->script, t, is_assignment(t), &c->words);
	}
	return MIN(assignments, c->words.n);
}

/* In a list of pktgen's commands, "count=5" is a slip. */
static void note_assignment(struct script *s, const char *word)
{
	char *name = must(strndup(word, strcspn(word, "=")));

	if (is_pktgen_command(name))
		add_stray(s, word);
	free(name);
}

void command_follow(struct script *s, struct span tokens)
{
	struct simple c = { s, { line_type }, .files = { line_type }, s->piped };
	struct pair_array hidden = { pair_type };
	unsigned int line;
	size_t assignments;

	s->piped = NULL;
	s->reader->lines.number = s->line ?: tokens.at->line;
	assignments = take_tokens(&c, tokens);
	for (; c.first < assignments; c.first++) {
		assign(s, word_at(&c, 0),
		       assignments < c.words.n ? &hidden : NULL);
		note_assignment(s, word_at(&c, 0));
	}
	skip_prefixes(&c);
	line = s->reader->lines.number;
	if (!s->reader->lines.err)
		dispatch(&c);
	s->reader->lines.number = line;
	for_each(file, c.files)
		write_output(&c, file->text);
	variables_restore(s, &hidden);
	set_text(&s->piped, c.output);
	array_clear(&c.words);
	array_clear(&c.files);
	free(c.input);
	free(c.output);
}
