// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

#include "sys/sysfs.h"

static __printf(1, 0) FILE *open_file(const char *fmt, va_list ap)
{
	char path[PATH_MAX];

	vsnprintf(path, sizeof(path), fmt, ap);
	return fopen(path, "re");
}

static __printf(3, 0) bool read_line(char *line, size_t size, const char *fmt,
				     va_list ap)
{
	FILE *file = open_file(fmt, ap);
	bool whole;

	if (!file)
		return false;
	whole = fgets(line, (int)size, file) &&
		(strchr(line, '\n') || feof(file));
	fclose(file);
	if (whole)
		line[strcspn(line, "\n")] = '\0';
	return whole;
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
	va_list ap;
	bool found;

	va_start(ap, fmt);
	found = read_line(line, size, fmt, ap);
	va_end(ap);
	return found;
}

int sysfs_number(const char *fmt, ...)
{
	char line[32];
	va_list ap;
	bool found;

	va_start(ap, fmt);
	found = read_line(line, sizeof(line), fmt, ap);
	va_end(ap);
	return found ? to_number(line) : -1;
}

double sysfs_field(const char *name, const char *fmt, ...)
{
	size_t len = strlen(name);
	double value = NAN;
	char line[128];
	va_list ap;
	FILE *file;

	va_start(ap, fmt);
	file = open_file(fmt, ap);
	va_end(ap);
	if (!file)
		return NAN;
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, name, len) && line[len] == ' ')
			value = strtod(line + len, NULL);
	fclose(file);
	return value;
}

int sysfs_write(const char *text, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list ap;
	int fd, err;

	va_start(ap, fmt);
	vsnprintf(path, sizeof(path), fmt, ap);
	va_end(ap);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

unsigned int sysfs_numbered(const char *prefix, int *numbers, unsigned int max,
			    const char *fmt, ...)
{
	size_t skip = strlen(prefix);
	struct dirent **entries;
	unsigned int count = 0;
	char path[PATH_MAX];
	va_list ap;
	int n;

	va_start(ap, fmt);
	vsnprintf(path, sizeof(path), fmt, ap);
	va_end(ap);
	n = scandir(path, &entries, NULL, versionsort);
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
