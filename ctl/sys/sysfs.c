// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>

#include "sys/port.h"

/* Frees @path. */
static FILE *open_file(char *path)
{
	FILE *file = fopen(path, "re");

	free(path);
	return file;
}

static int to_number(const char *text)
{
	char *end;
	long value = strtol(text, &end, 10);

	return isdigit((u8)*text) && !*end && value <= INT_MAX ? (int)value :
								 -1;
}

bool sysfs_line(char *line, size_t size, const char *fmt, ...)
{
	FILE *file __cleanup(fclosep) = open_file(format_args(fmt));

	if (!file || !fgets(line, (int)size, file) ||
	    !(strchr(line, '\n') || feof(file)))
		return false;
	line[strcspn(line, "\n")] = '\0';
	return true;
}

int sysfs_number(const char *fmt, ...)
{
	char *path = format_args(fmt), line[32];
	bool found = sysfs_line(line, sizeof(line), "%s", path);

	free(path);
	return found ? to_number(line) : -1;
}

double sysfs_field(const char *name, const char *fmt, ...)
{
	FILE *file __cleanup(fclosep) = open_file(format_args(fmt));
	size_t len = strlen(name);
	double value = NAN;
	char line[128];

	while (file && fgets(line, sizeof(line), file))
		if (!strncmp(line, name, len) && line[len] == ' ')
			value = strtod(line + len, NULL);
	return value;
}

int sysfs_write(const char *text, const char *fmt, ...)
{
	char *path = format_args(fmt);
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int err = fd < 0 || write(fd, text, strlen(text)) < 0 ? -errno : 0;

	closep(&fd);
	free(path);
	return err;
}

unsigned int sysfs_numbered(const char *prefix, int *numbers, unsigned int max,
			    const char *fmt, ...)
{
	char *path = format_args(fmt);
	size_t skip = strlen(prefix);
	struct dirent **entries;
	unsigned int count = 0;
	int n = scandir(path, &entries, NULL, versionsort);

	free(path);
	if (n < 0)
		return 0;
	for (int i = 0; i < n; i++) {
		const char *name = entries[i]->d_name;

		if (!strncmp(name, prefix, skip) &&
		    to_number(name + skip) >= 0 && count++ < max)
			numbers[count - 1] = to_number(name + skip);
		free(entries[i]);
	}
	free(entries);
	return count;
}
