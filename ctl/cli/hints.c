// SPDX-License-Identifier: GPL-2.0
/*
 * What to type: what an unknown command or option may have meant, where no guess beats a
 * wrong one; and the options that a command in a verdict's advice must keep.
 */
#include "base/format.h"
#include "cli/command.h"

#define WORD_MAX 32
/* From this length on, a word with two slips is still like no other. */
#define LONG_WORD 8

struct guess {
	const char *word, *best;
	size_t distance;
};

/* The names that iperf3, netperf and tcpreplay have for our options. */
static const struct {
	const char *theirs, *ours, *value;
} synonyms[] = {
	{ " parallel streams connections ", "flows" },
	{ " R ", "pattern", " reverse" },
	{ " bidir bidirectional dualtest ", "pattern", " duplex" },
	{ " bidir bidirectional ", "duplex" },
	{ " w window ", "rcvbuf", " and --sndbuf" },
	{ " O omit ", "warmup" },
	{ " l len length pkt-size ", "size" },
	{ " p ", "port" },
	{ " M set-mss ", "mss" },
	{ " N ", "nodelay" },
	{ " C ", "congestion" },
	{ " Z ", "sendfile" },
	{ " A affinity ", "cpus" },
	{ " B ", "bind" },
	{ " B bind ", "src" },
	{ " S tos ", "dscp" },
	{ " 1 one-off ", "once" },
	{ " J ", "json" },
	{ " duration ", "time" },
	{ " limit ", "count" },
	{ " b bitrate bandwidth pps mbps ", "rate" },
	{ " topspeed ", "rate", " max" },
	{ " rsync-path remote-command sudo ", "wirerate-path" },
};

/* Letters added, dropped or changed, and neighbours swapped. */
static size_t slips_between(const char *a, const char *b)
{
	size_t n = strlen(a), m = strlen(b);
	u8 d[WORD_MAX + 1][WORD_MAX + 1];

	if (n > WORD_MAX || m > WORD_MAX)
		return WORD_MAX;
	for (size_t i = 0; i <= n; i++) {
		for (size_t j = 0; j <= m; j++) {
			d[i][j] = MAX(i, j);
			if (!i || !j)
				continue;
			d[i][j] = MIN(MIN(d[i - 1][j], d[i][j - 1]) + 1,
				      d[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] &&
			    a[i - 2] == b[j - 1])
				d[i][j] = MIN(d[i][j], d[i - 2][j - 2] + 1);
		}
	}
	return d[n][m];
}

static void guess_try(struct guess *g, const char *name)
{
	size_t len = strlen(g->word), slips = slips_between(g->word, name);

	if (len < 3)
		return;
	if (!strncasecmp(name, g->word, len))
		slips = 1;
	if (slips <= (len < LONG_WORD ? 1 : 2) &&
	    (!g->best || slips < g->distance)) {
		g->best = name;
		g->distance = slips;
	}
}

int command_unknown(const char *name)
{
	struct guess guess = { name };

	for (const struct command *const *c = commands; *c; c++)
		guess_try(&guess, (*c)->name);
	if (guess.best)
		return refuse("unknown command '%s'; did you mean '%s'?", name,
			      guess.best);
	return refuse("unknown command '%s'; 'wirerate --help' lists them",
		      name);
}

/* The @i-th over all of the command's groups; NULL past the last. */
static const struct opt *option_at(const struct command *command, size_t i)
{
	for (unsigned int g = 0; command_group(command, g); g++)
		for (const struct opt *opt = command_group(command, g)->opts;
		     opt->name; opt++)
			if (!i--)
				return opt;
	return NULL;
}

static bool has_option(const struct command *command, const char *name)
{
	for (size_t n = 0; option_at(command, n); n++)
		if (!strcmp(option_at(command, n)->name, name))
			return true;
	return false;
}

/* In order: a synonym, an option's value, another command's option, and a typo. */
int option_hint(const struct command *command, const char *name)
{
	struct guess guess = { name };
	const struct opt *opt;

	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (strstr(synonyms[i].theirs, TEXTF(" %s ", name)) &&
		    has_option(command, synonyms[i].ours))
			return refuse("did you mean --%s%s?", synonyms[i].ours,
				      synonyms[i].value ?: "");
	for (size_t n = 0; (opt = option_at(command, n)); n++) {
		guess_try(&guess, opt->name);
		for (int i = 0; opt->parse == opt_choice && opt->choices[i];
		     i++)
			if (!strcmp(opt->choices[i], name))
				return refuse("did you mean --%s %s?",
					      opt->name, name);
	}
	for (const struct command *const *c = commands; *c; c++)
		if (has_option(*c, name))
			return refuse(
				"%s has it, and %s does not; 'wirerate %s --help' lists its options",
				(*c)->name, command->name, command->name);
	if (guess.best)
		return refuse("did you mean '--%s'?", guess.best);
	return refuse("'wirerate %s --help' lists them", command->name);
}

/* Those that choose the path or the frames, and that both studies take. */
static const char *const kept_options[] = {
	"gateway", "link",     "engine",   "vlan",  "svlan",   "vlan-priority",
	"mpls",	   "dscp",     "ttl",	   "proto", "payload", "src",
	"dst",	   "src-port", "dst-port", "ipv6",  "force",
};

static void keep_options(struct verdict *v, const struct pair_array *options)
{
	for_each(advice, v->advice) {
		if (!strstr(advice->text, "wirerate validate ") &&
		    !strstr(advice->text, "wirerate compare "))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(kept_options); i++) {
			const char *value = pair_text(options, kept_options[i]);
			bool flag = text_is(value, "yes");

			if (value)
				set_textf(&advice->text, "%s --%s%s%s",
					  advice->text, kept_options[i],
					  flag ? "" : " ",
					  flag ? "" : word_of(value).s);
		}
	}
}

void advice_keep_options(struct result *result)
{
	keep_options(&result->run.verdict, &result->options);
	for_each(port, result->run.ports)
		keep_options(&port->verdict, &result->options);
}
