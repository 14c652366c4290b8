// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "agent/target.h"

#define FORMS "give eth1, host:eth1, user@host:eth1 or [2001:db8::1]:eth1"

static bool is_name(const char *name, size_t len, const char *marks)
{
	for (size_t i = 0; i < len; i++)
		if (!isalnum((u8)name[i]) && !strchr(marks, name[i]))
			return false;
	return len && *name != '-';
}

static int parse_host(const char *text, const char *end, struct target *target)
{
	const char *at = memchr(text, '@', end - text);
	const char *host = at ? at + 1 : text;
	bool bracketed = *host == '[' && end[-1] == ']';
	int user_len = (int)(host - text);

	if (end - text >= TARGET_HOST_MAX)
		return refuse("the host in '%.40s...' is longer than %d bytes",
			      text, TARGET_HOST_MAX - 1);
	host += bracketed;
	end -= bracketed;
	if ((at && !is_name(text, at - text, "._-")) ||
	    !is_name(host, end - host, bracketed ? ":.%_-" : "._-"))
		return refuse("'%s' does not start with a host's name; " FORMS,
			      text);
	snprintf(target->host, sizeof(target->host), "%.*s%.*s", user_len, text,
		 (int)(end - host), host);
	return 0;
}

int target_local(const char *dev, struct target *target)
{
	*target = (struct target){};
	if (!*dev || strlen(dev) >= PORT_NAME_SIZE)
		return refuse("there is no port '%s'; 'ip link' lists them",
			      dev);
	memcpy(target->dev, dev, strlen(dev));
	return 0;
}

int target_parse(const char *text, struct target *target)
{
	const char *colon = strrchr(text, ':');
	const char *dev = colon ? colon + 1 : text;
	size_t len = strlen(dev);

	*target = (struct target){};
	/* These are the kernel's rules. The name only ever travels as data. */
	if (!len || len >= PORT_NAME_SIZE || strpbrk(dev, "/ \t\n\v\f\r") ||
	    (colon && dev[len - 1] == ']'))
		return refuse("'%s' does not end in a port's name; " FORMS,
			      text);
	memcpy(target->dev, dev, len);
	return colon ? parse_host(text, colon, target) : 0;
}
