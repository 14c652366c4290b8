// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU that runs several instructions a nanosecond.
 *
 * QEMU's clock and the TSC advance by one for each instruction, and no less. So
 * the guest is told that its TSC is @speed times as fast, and the model divides
 * QEMU's clock to match. Linux learns the rate of its APIC timer from an ACPI
 * timer, which must keep the divided time too, so the model supplies one.
 */
#include <limits.h>
#include <stdlib.h>

#include "clock.h"

enum {
	/* Where the kernel's pmtmr= must point. */
	ACPI_TIMER_PORT = 0x5f0,
	ACPI_TIMER_HZ = 3579545,
	ACPI_TIMER_MASK = 0xffffff,
	NS_PER_S = 1000000000,
	/* Linux reads it thrice, to guard against faulty chipsets. */
	READS_PER_SAMPLE = 3,
	/* The ticks that it waits out after its first sample, at 250 Hz. */
	CALIBRATION_TICKS = 26,
	NEARLY_A_TICK_NS = 3999000,
	DIVIDE_BY_128 = 0xa,
	/* With that divider, the APIC timer stays well below 1 GHz. */
	MAX_SPEED = 100,
};

#define APIC_DIVIDER 0xfee003e0

struct overlay {
	struct region_ops ops;
	struct opaque region;
};

static int64_t speed = 1;
static bool started;

const char *clock_set_speed(const char *text)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (*end || value < 1 || value > MAX_SPEED)
		return "not a number from 1 to 100";
	if (started && value != speed)
		return "the clock already runs at another speed";
	speed = value;
	return NULL;
}

int64_t clock_now(void)
{
	return qemu_clock_get_ns(VIRTUAL_CLOCK) / speed;
}

void clock_set_alarm(struct opaque *timer, int64_t when)
{
	timer_mod_ns(timer, when * speed);
}

/*
 * To calibrate, Linux samples the ACPI timer at each tick for 100 ms and spins in
 * between, which at a high speed would be most of the boot. Every timer follows
 * QEMU's clock, so moving that forward after a sample leaves the result exact.
 */
static void skip_tick(void)
{
	/* This holds only under -icount shift=0, and if the layout is right. */
	if (timers_state.bias ==
	    qemu_clock_get_ns(VIRTUAL_CLOCK) - icount_get_raw())
		timers_state.bias += NEARLY_A_TICK_NS * speed;
}

static uint64_t acpi_timer_read(void *ctx, uint64_t offset, unsigned int len)
{
	static uint64_t reads;
	int64_t now = clock_now();

	if (++reads % READS_PER_SAMPLE == 0 &&
	    reads / READS_PER_SAMPLE <= CALIBRATION_TICKS)
		skip_tick();
	return (now / NS_PER_S * ACPI_TIMER_HZ +
		now % NS_PER_S * ACPI_TIMER_HZ / NS_PER_S) &
	       ACPI_TIMER_MASK;
}

static void acpi_timer_write(void *ctx, uint64_t offset, uint64_t value,
			     unsigned int len)
{
}

static uint64_t divider_read(void *ctx, uint64_t offset, unsigned int len)
{
	return DIVIDE_BY_128;
}

/*
 * Linux has the APIC timer divide by 16, and keeps its ticks a nanosecond as a
 * fraction of one. From a speed of 16 that overflows, and timers fire early. So
 * this covers the register, and sets a larger divider by the next word, which
 * QEMU takes for the same register.
 */
static void divider_write(void *ctx, uint64_t offset, uint64_t value,
			  unsigned int len)
{
	uint32_t divider = DIVIDE_BY_128;

	address_space_rw(&address_space_memory, APIC_DIVIDER + 4,
			 no_attributes(), &divider, sizeof(divider), true);
}

/* Puts a register of 32 bits over whatever @parent has at @address. */
static void overlay_add(struct overlay *o, void *device, void *parent,
			uint64_t address)
{
	o->ops.byte_order = LITTLE_ENDIAN_DEVICE;
	o->ops.accepted.min = 4;
	o->ops.accepted.max = 4;
	o->ops.implemented = o->ops.accepted;
	memory_region_init_io(&o->region, device, &o->ops, NULL, "lab-clock",
			      4);
	memory_region_add_subregion_overlap(parent, address, &o->region,
					    INT_MAX);
}

void clock_start(void *device)
{
	static struct overlay timer = { { acpi_timer_read, acpi_timer_write } };
	static struct overlay divider = { { divider_read, divider_write } };

	started = true;
	if (speed == 1)
		return;
	overlay_add(&timer, device, get_system_io(), ACPI_TIMER_PORT);
	overlay_add(&divider, device, get_system_memory(), APIC_DIVIDER);
}
