// SPDX-License-Identifier: GPL-2.0
/*
 * A profile holds a command's options as "name = value". Each [section] is a
 * named stream, and "dev" stands for the operands.
 */
#include <ctype.h>
#include <ini.h>

#include "cli/command.h"
#include "base/lines.h"
#include "sys/route.h"

#define NAME_LEN_MAX 64

struct profile {
	struct call *call;
	struct lines lines;
	struct section *section; /* the section in hand, if any */
	bool has_operands; /* from the command line */
	int ifindex[PER_PORT_MAX]; /* of each operand; 0 until it is looked up */
};

/* The call owns the text of its settings. */
static const char *keep(struct call *call, const char *text, size_t len)
{
	line_add(&call->texts, "%.*s", (int)len, text);
	return call->texts.item[call->texts.n - 1]->text;
}

static int unquote(struct call *call, const char **text, size_t len)
{
	const char *p = *text;

	while (len && isspace((u8)*p)) {
		p++;
		len--;
	}
	while (len && isspace((u8)p[len - 1]))
		len--;
	if (len && (*p == '"' || *p == '\'')) {
		if (len < 2 || p[len - 1] != *p)
			return refuse(
				"the quote in '%.*s' does not close at its end",
				(int)len, p);
		p++;
		len -= 2;
	}
	*text = keep(call, p, len);
	return 0;
}

/* inih says nothing of a section with no keys, which here is still a stream. */
static int open_section(struct profile *p, const char *line)
{
	size_t len = strlen(line);
	struct call *call = p->call;
	const char *name = line + 1 + strspn(line + 1, " \t");
	int err;

	if (!call->command->has_sections)
		return refuse("'%s': only send has sections", line);
	if (line[len - 1] != ']' || len > NAME_LEN_MAX)
		return refuse("'%s' is not a [name] of up to %d bytes", line,
			      NAME_LEN_MAX - 2);
	if (!strncasecmp(name, "stream", 6) && isblank((u8)name[6]) &&
	    name[6 + strspn(name + 6, " \t")] != ']')
		name += 6;
	err = unquote(call, &name, line + len - 1 - name);
	if (err)
		return err;
	if (!*name)
		return refuse("'%s' has no name", line);
	if (call->nr_sections == SECTIONS_MAX)
		return refuse("more than %d streams", SECTIONS_MAX);
	for (unsigned int i = 0; i < call->nr_sections; i++)
		if (!strcasecmp(call->section[i].name, name))
			return refuse("there is already a stream '%s'", name);
	p->section = &call->section[call->nr_sections];
	call_add_section(call, name);
	return 0;
}

static char *next_line(char *line, int size, void *profile)
{
	struct profile *p = profile;
	const char *text = lines_next(&p->lines, "#;");

	if (text && *text == '[')
		p->lines.err = open_section(p, text);
	if (!text || p->lines.err)
		return NULL;
	snprintf(line, size, "%s", *text == '[' ? "" : text);
	return line;
}

/* The operand that is the same port as @dev, perhaps under another name. */
static const char *find_operand(struct profile *p, const char *dev)
{
	const struct call *call = p->call;
	unsigned int n = MIN(call->nr_operands, PER_PORT_MAX);
	int ifindex;

	for (unsigned int i = 0; i < n; i++)
		if (!strcmp(call->operand[i], dev))
			return call->operand[i];
	ifindex = n ? netdev_index(dev) : -ENODEV;
	for (unsigned int i = 0; ifindex > 0 && i < n; i++) {
		p->ifindex[i] = p->ifindex[i] ?: netdev_index(call->operand[i]);
		if (p->ifindex[i] == ifindex)
			return call->operand[i];
	}
	return NULL;
}

static int add_operand(struct profile *p, const char *dev)
{
	const char *operand = find_operand(p, dev);
	struct call *call = p->call;

	if (p->section)
		p->section->dev = operand ?: dev;
	if (operand || (p->has_operands && !p->section))
		return 0;
	if (p->has_operands)
		return refuse("stream '%s' is for %s, not a port given",
			      p->section->name, dev);
	if (call->nr_operands == PER_PORT_MAX)
		return refuse("more than %d ports", PER_PORT_MAX);
	call->operand[call->nr_operands++] = dev;
	return 0;
}

static int take_dev(struct profile *p, const char *value)
{
	int err = 0;

	if (!value || !*value)
		return refuse("dev needs a value: dev = eth0");
	if (p->section)
		return p->section->dev ? refuse("dev is given twice") :
					 add_operand(p, value);
	for (size_t len; !err && *value;
	     value += len + strspn(value + len, ", \t")) {
		len = strcspn(value, ", \t");
		err = add_operand(p, keep(p->call, value, len));
	}
	return err;
}

static int take_setting(struct profile *p, const char *key, const char *value)
{
	struct setting s = { .section = p->section, .line = p->lines.number };
	size_t len = 0;
	char name[NAME_LEN_MAX];
	int err = 0;

	for (const char *k = key + strspn(key, "-");
	     *k && len < sizeof(name) - 1; k++)
		name[len++] = (char)(*k == '_' ? '-' : tolower((u8)*k));
	name[len] = '\0';
	if (strpbrk(name, " \t"))
		return refuse("'%s' is not 'name = value'",
			      p->lines.text + strspn(p->lines.text, " \t"));
	if (value)
		err = unquote(p->call, &value, strlen(value));
	if (!err && !strcmp(name, "dev"))
		return take_dev(p, value);
	if (!err)
		err = setting_find(&s, p->call->command, name, len, key);
	if (err)
		return err;
	if (!strcmp(name, "profile"))
		return refuse("a profile cannot name another");
	if (s.section && !s.group->per_stream)
		return refuse(
			"%s is for the whole run; put it before the first section",
			s.opt->name);
	if (s.opt->value && !value)
		return refuse("%s needs a value: %s = %s", key, s.opt->name,
			      s.opt->value);
	s.text = value;
	return call_add(p->call, &s);
}

static int on_setting(void *profile, const char *section, const char *key,
		      const char *value)
{
	struct profile *p = profile;

	p->lines.err = take_setting(p, key, value);
	return !p->lines.err;
}

int profile_read(struct call *call, FILE *file)
{
	struct profile p = { call,
			     { file },
			     .has_operands = call->nr_operands };

	/* An indented line is a setting like any other, and comments are gone. */
	ini_allow_multiline = false;
	ini_allow_inline_comments = false;
	ini_allow_no_value = true;
	ini_max_line = LINE_MAX_LEN + 2;
	if (ini_parse_stream(next_line, &p, on_setting, &p) && !p.lines.err)
		p.lines.err = refuse("it is not 'name = value'");
	return error_prefix(p.lines.err, "line %u", p.lines.number);
}
