// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/file.h"

struct draft {
	char target[PATH_MAX], path[PATH_MAX + 8];
};

bool file_is_special(const char *path)
{
	struct stat st;

	return !stat(path, &st) && !S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode);
}

/* A file that is yet to be made is known by its folder and its name. */
static bool identify(const char *path, struct stat *st, const char **name)
{
	char folder[PATH_MAX];

	*name = "";
	if (!stat(path, st))
		return S_ISREG(st->st_mode);
	*name = basename(path);
	snprintf(folder, sizeof(folder), "%.*s.", (int)(*name - path), path);
	return !stat(folder, st);
}

bool file_is_same(const char *a, const char *b)
{
	const char *a_name, *b_name;
	struct stat x, y;

	return a && b && identify(a, &x, &a_name) && identify(b, &y, &b_name) &&
	       x.st_dev == y.st_dev && x.st_ino == y.st_ino &&
	       !strcmp(a_name, b_name);
}

/* Opens a new file beside the one that @path leads to, with its mode. */
static FILE *draft_open(struct draft *d, const char *path)
{
	mode_t mask = umask(0);
	struct stat st;
	int fd;

	umask(mask);
	if (stat(path, &st)) {
		if (errno != ENOENT)
			return NULL;
		st.st_mode = 0666 & ~mask;
	} else if (S_ISDIR(st.st_mode)) {
		errno = EISDIR;
		return NULL;
	} else if (access(path, W_OK)) {
		return NULL;
	}
	if (!realpath(path, d->target))
		snprintf(d->target, sizeof(d->target), "%s", path);
	snprintf(d->path, sizeof(d->path), "%s.XXXXXX", d->target);
	fd = mkstemp(d->path);
	if (fd < 0)
		return NULL;
	fchmod(fd, st.st_mode & 0777);
	return must(fdopen(fd, "w"));
}

int file_check(const char *path)
{
	struct draft draft;
	FILE *out;

	if (file_is_special(path) && !access(path, W_OK))
		return 0;
	out = file_is_special(path) ? NULL : draft_open(&draft, path);
	if (!out)
		return refuse("cannot write '%s': %m", path);
	fclose(out);
	unlink(draft.path);
	return 0;
}

int file_write(const char *path, render_fn *render, const struct result *result)
{
	bool direct = file_is_special(path);
	struct draft draft;
	int err = 0;
	FILE *out;

	out = direct ? fopen(path, "we") : draft_open(&draft, path);
	if (!out)
		return fail("cannot write '%s': %m", path);
	render(out, result);
	if (fflush(out) || ferror(out) || (!direct && fsync(fileno(out))))
		err = fail("cannot write '%s': %m", path);
	if (fclose(out) && !err)
		err = fail("cannot write '%s': %m", path);
	if (!direct && !err && rename(draft.path, draft.target))
		err = fail("cannot write '%s': %m", path);
	if (!direct && err)
		unlink(draft.path);
	return err;
}
