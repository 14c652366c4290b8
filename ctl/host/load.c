// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <unistd.h>

#include "host/load.h"

/* The columns are whole ticks, so a span of fewer than this says little. */
#define FEWEST_TICKS 5

static const struct {
	const char *key, *name;
} stack_names[] = {
	{ "prune_calls", "PruneCalled" },
	{ "pruned_packets", "RcvPruned" },
	{ "collapsed_packets", "TCPRcvCollapsed" },
	{ "receive_queue_drops", "TCPRcvQDrop" },
	{ "backlog_drops", "TCPBacklogDrop" },
	{ "zero_windows", "TCPToZeroWindowAdv" },
	{ "timeouts", "TCPTimeouts" },
	{ "listen_drops", "ListenDrops" },
	{ "memory_pressures", "TCPMemoryPressures" },
};

static void parse_cpu(struct load *load, char *text)
{
	unsigned long cpu = strtoul(text, &text, 10);

	for (int i = 0; cpu < CPU_SETSIZE && i < TICKS_KINDS; i++)
		load->ticks[cpu][i] = strtoull(text, &text, 10);
}

/* The total, and then a count for each interrupt from 0 on. */
static void parse_interrupts(struct load *load, char *text, const int *irqs,
			     unsigned int nr_irqs)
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

void load_parse(struct load *load, FILE *stat, const int *irqs,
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

void load_read(struct load *load, const int *irqs, unsigned int nr_irqs)
{
	FILE *stat = fopen("/proc/stat", "re");

	load_parse(load, stat, irqs, nr_irqs);
	load->process_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	if (stat)
		fclose(stat);
}

static bool is_online(const u64 *ticks)
{
	u64 any = 0;

	for (int i = 0; i < TICKS_KINDS; i++)
		any |= ticks[i];
	return any;
}

/*
 * The kernel times idleness, but only samples the kinds of work, at its tick.
 * So the load is what idleness leaves of the @wall ticks, and the samples only
 * divide it. Stolen time is busy: we could not use it.
 */
static json_object *describe_core(int cpu, const u64 *from, const u64 *to,
				  double wall)
{
	double t[TICKS_KINDS], all = 0, idle, seen, busy, each;
	json_object *o = res_new();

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

	res_set_u64(o, "cpu", cpu);
	res_set_num(o, "busy_percent", 100 * busy / wall);
	res_set_num(o, "user_percent", each * (t[TICKS_USER] + t[TICKS_NICE]));
	res_set_num(o, "system_percent", each * t[TICKS_SYSTEM]);
	res_set_num(o, "softirq_percent", each * t[TICKS_SOFTIRQ]);
	res_set_num(o, "irq_percent", each * t[TICKS_IRQ]);
	res_set_num(o, "steal_percent", each * t[TICKS_STEAL]);
	return o;
}

void load_report(json_object *o, const struct load *from, const struct load *to,
		 double seconds, bool each)
{
	json_object *cores = res_array(o, "cores"), *busiest = NULL;
	double wall = seconds * (double)sysconf(_SC_CLK_TCK);
	double sum = 0, n = 0;

	for (int cpu = 0; wall >= FEWEST_TICKS && cpu < CPU_SETSIZE; cpu++) {
		const u64 *first = from->ticks[cpu], *last = to->ticks[cpu];
		json_object *core;
		double busy;

		if (!is_online(first) || !is_online(last))
			continue;
		core = describe_core(cpu, first, last, wall);
		busy = res_num(res_set(cores, NULL, core), "busy_percent");
		if (!(busy <= res_num(busiest, "busy_percent")))
			busiest = core;
		sum += busy;
		n++;
	}
	res_set(o, "busiest", json_object_get(busiest));
	res_set_num(o, "mean_percent", ratio(sum, n));
	res_set_num(o, "busy_seconds", n ? sum / 100 * seconds : NAN);
	res_set_num(o, "process_seconds",
		    (double)(to->process_ns - from->process_ns) / NSEC_PER_SEC);
	res_set_num(o, "interrupts_per_second",
		    ratio(to->interrupts - from->interrupts, seconds));
	if (!each)
		json_object_object_del(o, "cores");
}

static void take_counters(json_object *totals, char *names, char *values)
{
	while (names && values) {
		const char *value = strsep(&values, " ");
		const char *name = strsep(&names, "\n ");

		for (size_t i = 0; i < ARRAY_SIZE(stack_names); i++)
			if (!strcmp(name, stack_names[i].name))
				res_set_u64(totals, stack_names[i].key,
					    strtoull(value, NULL, 10));
	}
}

json_object *stack_counters(void)
{
	FILE *file = fopen("/proc/thread-self/net/netstat", "re");
	char *names = NULL, *values = NULL;
	size_t names_size = 0, values_size = 0;
	json_object *totals = res_new();

	if (!file)
		return totals;
	/* TcpExt comes first, as a line of names and a line of values. */
	if (getline(&names, &names_size, file) > 0 &&
	    getline(&values, &values_size, file) > 0)
		take_counters(totals, names, values);
	free(names);
	free(values);
	fclose(file);
	return totals;
}

json_object *stack_counters_since(json_object *before)
{
	json_object *now = stack_counters();

	for (size_t i = 0; i < ARRAY_SIZE(stack_names); i++) {
		const char *key = stack_names[i].key;

		res_set_num(now, key, res_num(now, key) - res_num(before, key));
	}
	return now;
}
