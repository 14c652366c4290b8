// SPDX-License-Identifier: GPL-2.0
#include "sys/load.h"

/* The columns are whole ticks, so a span of fewer than this says little. */
#define FEWEST_TICKS 5
#define AS(member) offsetof(struct stack_counters, member)

static const struct {
	size_t member;
	const char *name;
} stack_names[] = {
	{ AS(prune_calls), "PruneCalled" },
	{ AS(pruned_packets), "RcvPruned" },
	{ AS(collapsed_packets), "TCPRcvCollapsed" },
	{ AS(receive_queue_drops), "TCPRcvQDrop" },
	{ AS(backlog_drops), "TCPBacklogDrop" },
	{ AS(zero_windows), "TCPToZeroWindowAdv" },
	{ AS(timeouts), "TCPTimeouts" },
	{ AS(listen_drops), "ListenDrops" },
	{ AS(memory_pressures), "TCPMemoryPressures" },
	{ AS(checksum_errors), "InCsumErrors" },
};

static void parse_cpu(struct load_reading *load, char *text)
{
	unsigned long cpu = strtoul(text, &text, 10);

	for (int i = 0; cpu < CPU_SETSIZE && i < TICKS_KINDS; i++)
		load->ticks[cpu][i] = strtoull(text, &text, 10);
}

/* The total, and then a count for each interrupt from 0 on. */
static void parse_interrupts(struct load_reading *load, char *text,
			     const int *irqs, unsigned int nr_irqs)
{
	load->interrupts = (double)strtoull(text, &text, 10);
	load->port_interrupts = nr_irqs ? 0 : NAN;
	for (int irq = 0; nr_irqs && irq <= *irqs; irq++) {
		u64 count = strtoull(text, &text, 10);

		if (irq == *irqs) {
			load->port_interrupts += (double)count;
			irqs++;
			nr_irqs--;
		}
	}
}

void load_parse(struct load_reading *load, FILE *stat, const int *irqs,
		unsigned int nr_irqs)
{
	char *line = NULL;
	size_t size = 0;

	memset(load, 0, sizeof(*load));
	load->interrupts = NAN;
	load->port_interrupts = NAN;
	while (stat && getline(&line, &size, stat) > 0) {
		if (!strncmp(line, "cpu", 3) && isdigit((u8)line[3]))
			parse_cpu(load, line + 3);
		else if (!strncmp(line, "intr ", 5))
			parse_interrupts(load, line + 5, irqs, nr_irqs);
	}
	free(line);
}

void load_read(struct load_reading *load, const int *irqs, unsigned int nr_irqs)
{
	FILE *stat __cleanup(fclosep) = fopen("/proc/stat", "re");

	load_parse(load, stat, irqs, nr_irqs);
	load->process_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static bool is_online(const u64 *ticks)
{
	return memcmp(ticks, (u64[TICKS_KINDS]){}, TICKS_KINDS * sizeof(u64));
}

/*
 * The kernel times idleness, but only samples the kinds of work, at its tick.
 * So the load is what idleness leaves of the @wall ticks, and the samples only
 * divide it. Stolen time is busy: we could not use it.
 */
static void describe_core(struct core_load *core, const u64 *from,
			  const u64 *to, double wall)
{
	double t[TICKS_KINDS], all = 0, idle, seen, busy, each;

	for (int i = 0; i < TICKS_KINDS; i++) {
		t[i] = to[i] > from[i] ? (double)(to[i] - from[i]) : 0;
		all += t[i];
	}
	/* Within a tick, the difference is rounding. */
	if (fabs(wall - all) <= 1)
		wall = all;
	idle = t[TICKS_IDLE] + t[TICKS_IOWAIT];
	busy = fmax(wall - idle, 0);
	seen = all - idle;
	/* An idle core stops its tick, so nothing samples its interrupts. */
	if (busy > seen && (idle || !seen)) {
		t[TICKS_SOFTIRQ] += busy - seen;
		seen = busy;
	}
	each = seen ? 100 * busy / wall / seen : 0;

	core->busy_percent = 100 * busy / wall;
	core->user_percent = each * (t[TICKS_USER] + t[TICKS_NICE]);
	core->system_percent = each * t[TICKS_SYSTEM];
	core->softirq_percent = each * t[TICKS_SOFTIRQ];
	core->irq_percent = each * t[TICKS_IRQ];
	core->steal_percent = each * t[TICKS_STEAL];
}

void load_report(struct load *load, const struct load_reading *from,
		 const struct load_reading *to, double seconds, bool each)
{
	double wall = seconds * (double)sysconf(_SC_CLK_TCK);
	double sum = 0, n = 0;

	load->cores.known = each;
	for (int cpu = 0; wall >= FEWEST_TICKS && cpu < CPU_SETSIZE; cpu++) {
		struct core_load core;

		if (!is_online(from->ticks[cpu]) || !is_online(to->ticks[cpu]))
			continue;
		core = UNKNOWN(core_load);
		core.cpu = cpu;
		describe_core(&core, from->ticks[cpu], to->ticks[cpu], wall);
		if (each)
			*array_add(&load->cores) = core;
		if (!(core.busy_percent <= load->busiest.busy_percent))
			load->busiest = core;
		sum += core.busy_percent;
		n++;
	}
	load->mean_percent = ratio(sum, n);
	load->busy_seconds = n ? sum / 100 * seconds : NAN;
	load->process_seconds = to_seconds(to->process_ns - from->process_ns);
	load->interrupts_per_second =
		ratio(to->interrupts - from->interrupts, seconds);
}

struct thread_time thread_time(pid_t tid)
{
	struct thread_time time = { NAN, NAN };
	char line[96], *rest;

	if (sysfs_line(line, sizeof(line), "/proc/self/task/%d/schedstat",
		       tid)) {
		time.running_ns = strtod(line, &rest);
		time.waiting_ns = strtod(rest, NULL);
	}
	return time;
}

static void take_counters(struct stack_counters *totals, char *names,
			  char *values)
{
	while (names && values) {
		double value = strtod(strsep(&values, " "), NULL);
		const char *name = strsep(&names, "\n ");

		for (size_t i = 0; i < ARRAY_SIZE(stack_names); i++) {
			double *total =
				&FIGURE_AT(totals, stack_names[i].member);

			if (!strcmp(name, stack_names[i].name))
				*total = or_zero(*total) + value;
		}
	}
}

/* Each group of counters is a line of names and a line of values. */
static void read_counters(struct stack_counters *totals, const char *path)
{
	FILE *file __cleanup(fclosep) = fopen(path, "re");
	size_t names_size = 0, values_size = 0;
	char *names = NULL, *values = NULL;

	while (file && getline(&names, &names_size, file) > 0 &&
	       getline(&values, &values_size, file) > 0)
		if (!strncmp(names, "Tcp", 3) || !strncmp(names, "IpExt", 5))
			take_counters(totals, names, values);
	free(names);
	free(values);
}

struct stack_counters stack_counters_since(const struct stack_counters *before)
{
	struct stack_counters gains = UNKNOWN(stack_counters);

	read_counters(&gains, "/proc/thread-self/net/netstat");
	read_counters(&gains, "/proc/thread-self/net/snmp");
	for (size_t i = 0; before && i < ARRAY_SIZE(stack_names); i++)
		FIGURE_AT(&gains, stack_names[i].member) -=
			FIGURE_AT(before, stack_names[i].member);
	return gains;
}

/* The quota may be on any cgroup above ours. A stop of several CPUs counts for each. */
double cgroup_throttled_seconds(void)
{
	char line[PATH_MAX], *path = line + strlen("0::"), *last;
	double usecs = NAN;

	if (!sysfs_line(line, sizeof(line), "/proc/self/cgroup") ||
	    strncmp(line, "0::", 3) != 0)
		return NAN;
	do {
		usecs = fmax(usecs,
			     sysfs_field("throttled_usec",
					 "/sys/fs/cgroup%s/cpu.stat", path));
		last = strrchr(path, '/');
		if (last)
			*last = '\0';
	} while (last);
	return usecs / 1e6;
}
