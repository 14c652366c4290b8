// SPDX-License-Identifier: GPL-2.0
/* Loads the installed module, or says why that cannot be done. */
#include <spawn.h>
#include <sys/wait.h>

#include "sys/module.h"

#define NOT_LOADED "the wirerate module is not loaded"
#define REJECTED NOT_LOADED ": the kernel rejected its signature"

static int explain_signature(void)
{
	/* The keys with which DKMS signs: Ubuntu's, and the one that it makes elsewhere. */
	static const char *const keys[] = {
		"/var/lib/shim-signed/mok/MOK.der",
		"/var/lib/dkms/mok.pub",
	};
	const char *key = NULL;

	/* DKMS makes its own only to use it, so that wins if both exist. */
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!access(keys[i], F_OK))
			key = keys[i];
	if (!key)
		return fail(
			REJECTED
			", and this host has no key of DKMS's; install wirerate-dkms, or sign the module with an enrolled key");
	return fail(
		REJECTED
		"; under Secure Boot, enrol the key with 'mokutil --import %s' and reboot",
		key);
}

static int explain(const char *said)
{
	if (strstr(said, "Key was rejected") || strstr(said, "Required key"))
		return explain_signature();
	if (strstr(said, "not found") || !*said)
		return fail(
			NOT_LOADED
			", and is not installed for this kernel; install wirerate-dkms, or run 'make' and 'insmod build/$(uname -r)/wirerate.ko'");
	return fail(NOT_LOADED ": %.*s", (int)strcspn(said, "\n"), said);
}

/* The module has no alias, so that only a privileged user can load it. */
int modprobe(void)
{
	static char *const argv[] = { "/sbin/modprobe", "wirerate", NULL };
	static char *const envp[] = { "LC_ALL=C",
				      "PATH=/usr/sbin:/usr/bin:/sbin:/bin",
				      NULL };
	posix_spawn_file_actions_t actions;
	int out[2], status = 1;
	char said[512] = "";
	size_t len = 0;
	ssize_t got;
	pid_t pid;

	if (geteuid())
		return deny(NOT_LOADED ", and only root can load it; try sudo");
	if (pipe2(out, O_CLOEXEC))
		return fail("cannot run modprobe: %m");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, out[1], STDERR_FILENO);
	if (posix_spawn(&pid, argv[0], &actions, NULL, argv, envp))
		pid = 0;
	posix_spawn_file_actions_destroy(&actions);
	close(out[1]);
	while ((got = read(out[0], said + len, sizeof(said) - 1 - len)) > 0)
		len += got;
	close(out[0]);
	while (pid && waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	return status ? explain(said) : 0;
}
