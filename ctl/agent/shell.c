// SPDX-License-Identifier: GPL-2.0
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <wordexp.h>

#include "agent/link.h"
#include "base/format.h"

#define SSH "ssh -T -o ConnectTimeout=10"
#define WORDS_MAX 64
#define LOG_MAX (1 << 20)
#define EXIT_WAIT_NS (3 * NSEC_PER_SEC)
#define EXIT_POLL_US 2000

static char *const serve[] = { "wirerate", "serve", "--stdio", NULL };

static int spawn(struct shell *shell, const char *program, char *const *argv,
		 int fd)
{
	struct sigaction ignore = { .sa_handler = SIG_IGN }, before;
	posix_spawn_file_actions_t files;
	sigset_t interrupt, mask;
	int err;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&files, fd, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, shell->log, STDERR_FILENO);
	/*
	 * ssh stays in our process group, to ask for passwords, but it must
	 * outlive Ctrl-C to bring the last figures. It inherits SIG_IGN.
	 */
	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	pthread_sigmask(SIG_BLOCK, &interrupt, &mask);
	sigaction(SIGINT, &ignore, &before);
	err = posix_spawnp(&shell->pid, program, &files, NULL, argv, environ);
	sigaction(SIGINT, &before, NULL);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	posix_spawn_file_actions_destroy(&files);
	if (err && strchr(program, '='))
		return refuse(
			"--rsh runs no shell, so put 'env' in front of its variables");
	if (err)
		return fail("cannot run '%s': %s", program_of(program).s,
			    strerror(err));
	return 0;
}

/* Appends to @argv, and ends it. @words is cut up for that. */
static int add_program(char **argv, char *words, const char *quoted)
{
	char *rest = NULL;
	size_t n = 0;

	for (char *word = strtok_r(words, " \t", &rest); word && n <= WORDS_MAX;
	     word = strtok_r(NULL, " \t", &rest))
		argv[n++] = word;
	if (!n || n > WORDS_MAX || **argv == '-')
		return refuse(
			"--wirerate-path: '%s ...' is not a command of up to %d words, such as 'sudo wirerate'",
			program_of(quoted).s, WORDS_MAX);
	memcpy(argv + n, serve + 1, sizeof(serve) - sizeof(*serve));
	return 0;
}

static int run(struct shell *shell, const char *host, const struct login *login,
	       int fd)
{
	char *argv[2 * WORDS_MAX + 1 + ARRAY_SIZE(serve)], *program;
	wordexp_t words = {};
	size_t n;
	int err;

	if (!*host)
		return spawn(shell, "/proc/self/exe", serve, fd);
	program = must(strdup(login->program ?: *serve));
	n = wordexp(login->rsh ?: SSH, &words, WRDE_NOCMD) ? 0 : words.we_wordc;
	if (n && n <= WORDS_MAX) {
		memcpy(argv, words.we_wordv, n * sizeof(*argv));
		argv[n] = (char *)host;
		err = add_program(argv + n + 1, program, login->program);
	} else {
		err = refuse("--rsh: '%s ...' is not one command of up to %d "
			     "words, such as 'ssh -p 2222'",
			     program_of(login->rsh ?: SSH).s, WORDS_MAX);
	}
	if (!err)
		err = spawn(shell, argv[0], argv, fd);
	wordfree(&words);
	free(program);
	return err;
}

/* A file never blocks its writer, and a sealed one cannot outgrow LOG_MAX. */
static int open_log(void)
{
	int fd = memfd_create("stderr", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd >= 0 && !ftruncate(fd, LOG_MAX))
		fcntl(fd, F_ADD_SEALS, F_SEAL_GROW);
	return fd;
}

int shell_start(struct shell *shell, const char *host,
		const struct login *login)
{
	int log __cleanup(closep) = open_log();
	int pair[2], err;

	if (log < 0)
		return fail("cannot make a file in memory: %m");
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		return fail("cannot make a pair of sockets: %m");
	*shell = (struct shell){ .log = log };
	err = run(shell, host, login, pair[1]);
	close(pair[1]);
	if (err)
		close(pair[0]);
	else
		take_fd(&log);
	return err ?: pair[0];
}

bool shell_last_words(const struct shell *shell, char *line, size_t size)
{
	off_t end = shell->pid ? lseek(shell->log, 0, SEEK_CUR) : 0;
	off_t len = MIN(end, (off_t)size - 1);
	char *start;

	if (len <= 0 || pread(shell->log, line, len, end - len) != len)
		return false;
	while (len && strchr("\r\n", line[len - 1]))
		len--;
	line[len] = '\0';
	start = strrchr(line, '\n');
	if (start)
		memmove(line, start + 1, strlen(start));
	return *line;
}

static bool reap(pid_t pid, u64 wait_ns)
{
	u64 deadline = now_ns() + wait_ns;

	while (!waitpid(pid, NULL, WNOHANG)) {
		if (now_ns() >= deadline)
			return false;
		usleep(EXIT_POLL_US);
	}
	return true;
}

void shell_end(struct shell *shell, bool patient)
{
	if (!shell->pid)
		return;
	if (!reap(shell->pid, patient ? EXIT_WAIT_NS : 0)) {
		kill(shell->pid, SIGTERM);
		if (!reap(shell->pid, EXIT_WAIT_NS)) {
			kill(shell->pid, SIGKILL);
			reap(shell->pid, EXIT_WAIT_NS);
		}
	}
	close(shell->log);
	shell->pid = 0;
}
