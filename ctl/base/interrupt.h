/* SPDX-License-Identifier: GPL-2.0 */
/* During a run, SIGINT, SIGTERM and SIGHUP only ask for it to end. */
#ifndef WR_INTERRUPT_H
#define WR_INTERRUPT_H

#include <pthread.h>
#include <signal.h>

#include "base/error.h"

int interrupt_init(void);
/* Under nohup the user has asked for the run to outlive whoever watches. */
bool is_detached(void);
/* Acts as a signal would. */
void interrupt_raise(void);
bool interrupted(void);
/* Readable from the first interruption on. */
int interrupt_fd(void);

/*
 * Sleeps until @deadline on now_ns(), which may be FOREVER, or until @fd, if
 * not negative, is readable; returns whether it is. A new interruption also
 * ends the sleep, but one from before does not, so that clean-up can wait too.
 */
bool wait_until(u64 deadline, int fd);

#define WAIT_FDS_MAX 8
/* The same, for whichever of @n descriptors is readable first. */
bool wait_for_any(u64 deadline, const int *fds, size_t n);

/* A signal whose only effect is to make a thread's blocked system call return. */
#define NUDGE SIGRTMIN
/* Starts a thread that blocks every other signal, pinned to @cpu unless that is negative. */
int thread_start(pthread_t *thread, int cpu, void *(*fn)(void *), void *arg);
/* Returns false if @deadline, on now_ns(), came first. */
bool cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, u64 deadline);

#endif
