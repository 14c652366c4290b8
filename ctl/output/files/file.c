// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "output/files/file.h"

/* The most .prev files that are kept. Beyond that, the last is overwritten. */
#define KEPT_MAX 9
/* How many descriptors a shell may pass on, and how many links Linux follows. */
#define INHERITED_FDS 256
#define LINKS_MAX 40

struct path {
	char s[PATH_MAX + 16];
};

static struct path kept_path(const struct file *f, int n)
{
	struct path path;

	snprintf(path.s, sizeof(path.s), n > 1 ? "%s.prev.%d" : "%s.prev",
		 f->path, n);
	return path;
}

static int folder_len(const char *path)
{
	return (int)(basename(path) - path);
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A file that is yet to be made is known by its folder and its name. */
static bool identify(const char *path, struct stat *st, const char **name)
{
	struct path folder;

	*name = "";
	if (!stat(path, st))
		return S_ISREG(st->st_mode);
	*name = basename(path);
	snprintf(folder.s, sizeof(folder.s), "%.*s.", folder_len(path), path);
	return !stat(folder.s, st);
}

static bool is_same(const char *a, const char *b)
{
	const char *a_name, *b_name;
	struct stat x, y;

	return identify(a, &x, &a_name) && identify(b, &y, &b_name) &&
	       same_inode(&x, &y) && !strcmp(a_name, b_name);
}

bool file_takes(const struct file *f, const char *name)
{
	bool takes = f->name && is_same(f->path, name);

	for (int n = 1; f->name && !f->stream && n <= KEPT_MAX; n++)
		takes |= is_same(kept_path(f, n).s, name);
	return takes;
}

/* Unlike realpath(), this also follows a link whose file has been set aside. */
static void follow_links(char *path)
{
	char target[PATH_MAX];
	ssize_t len;

	for (int i = 0; i < LINKS_MAX &&
			(len = readlink(path, target, sizeof(target))) > 0;
	     i++) {
		int at = *target == '/' ? 0 : folder_len(path);

		snprintf(path + at, PATH_MAX - at, "%.*s", (int)len, target);
	}
}

/* The inherited descriptor of this file, or 0. Reopening it would lose its offset. */
static int inherited_fd(const struct stat *st)
{
	struct stat other;

	if (!stat("/dev/null", &other) && same_inode(st, &other))
		return 0;
	for (int fd = STDOUT_FILENO; fd < INHERITED_FDS; fd++)
		if (!fstat(fd, &other) && same_inode(st, &other) &&
		    (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
			return fd;
	return 0;
}

/* The name starts with a dot, so that no wildcard finds one left by a killed run. */
static int open_temporary(const struct file *f, struct path *path)
{
	snprintf(path->s, sizeof(path->s), "%.*s.wirerate.XXXXXX",
		 folder_len(f->path), f->path);
	return mkostemp(path->s, O_CLOEXEC);
}

/* The new file gets the mode of the old one, wherever that is by now. */
static int prepare_to_replace(struct file *f)
{
	mode_t mask = umask(0);
	struct path temporary;
	struct statx mount;
	struct stat st;
	int fd;

	umask(mask);
	follow_links(f->path);
	if (!statx(AT_FDCWD, f->path, 0, 0, &mount) &&
	    mount.stx_attributes & STATX_ATTR_MOUNT_ROOT)
		return refuse(
			"cannot replace '%s', which is mounted by itself; mount its folder, or give '-' and redirect stdout",
			f->name);
	f->mode = !stat(f->path, &st) || !stat(kept_path(f, 1).s, &st) ?
			  st.st_mode & 0777 :
			  0666 & ~mask;
	fd = open_temporary(f, &temporary);
	if (fd < 0)
		return refuse("cannot write '%s': %m", f->name);
	close(fd);
	unlink(temporary.s);
	return 0;
}

int file_init(struct file *f, const char *name)
{
	struct stat st = { .st_mode = S_IFREG };

	*f = (struct file){ name };
	if (!name)
		return 0;
	snprintf(f->path, sizeof(f->path), "%s", name);
	if (!strcmp(name, "-"))
		f->fd = STDOUT_FILENO;
	else if (!stat(name, &st))
		f->fd = inherited_fd(&st);
	f->stream = f->fd || !S_ISREG(st.st_mode);
	if (S_ISDIR(st.st_mode))
		return refuse("cannot write '%s': %s", name, strerror(EISDIR));
	if (!f->fd && access(name, W_OK) && errno != ENOENT)
		return refuse("cannot write '%s': %m", name);
	return f->stream ? 0 : prepare_to_replace(f);
}

int file_set_aside(const struct file *f)
{
	int n = 1;

	if (!f->name || f->stream)
		return 0;
	while (n < KEPT_MAX && !access(kept_path(f, n).s, F_OK))
		n++;
	if (rename(f->path, kept_path(f, n).s) && errno != ENOENT)
		return refuse("cannot keep the old '%s' as '%s': %m", f->name,
			      kept_path(f, n).s);
	return 0;
}

void file_drop_old(const struct file *f)
{
	for (int n = KEPT_MAX; f->name && !f->stream && n; n--)
		unlink(kept_path(f, n).s);
}

int file_write(const struct file *f, render_fn *render,
	       const struct result *result)
{
	struct path temporary;
	int err = 0, fd;
	FILE *out;

	if (f->stream)
		fd = f->fd ? dup(f->fd) : open(f->path, O_WRONLY | O_CLOEXEC);
	else
		fd = open_temporary(f, &temporary);
	if (fd < 0)
		return fail("cannot write '%s': %m", f->name);
	out = must(fdopen(fd, "w"));
	render(out, result);
	if (!f->stream)
		fchmod(fd, f->mode);
	if (fflush(out) || ferror(out) || (!f->stream && fsync(fd)))
		err = fail("cannot write '%s': %m", f->name);
	if (fclose(out) && !err)
		err = fail("cannot write '%s': %m", f->name);
	if (!f->stream && !err && rename(temporary.s, f->path))
		err = fail("cannot write '%s': %m", f->name);
	if (!f->stream && err)
		unlink(temporary.s);
	return err;
}
