/* SPDX-License-Identifier: GPL-2.0 */
/*
 * QEMU installs no headers. This is the little that the model needs of the
 * binary interface of releases 7.2 and 10.0.
 */
#ifndef QEMU_H
#define QEMU_H

#include <stdbool.h>
#include <stdint.h>

struct type_description {
	const char *name, *parent;
	void *unused_a[7];
	void (*class_init)(void *class, void *data);
	void *unused_b[2];
	const char *const *interfaces;
};

/* Release 10.0 has one more unused word, and sets @reset by a call. */
struct device_class {
	void *unused_a[17];
	void (*reset)(void *device);
	void *unused_b[3];
};

/* What follows that. */
struct pci_class {
	const char *bus_name; /* "PCI", which shows that the offsets are right */
	void (*realize)(void *device, void **error);
	void (*unrealize)(void *device);
	uint32_t (*config_read)(void *device, uint32_t addr, int len);
	void (*config_write)(void *device, uint32_t addr, uint32_t value,
			     int len);
};

struct region_ops {
	uint64_t (*read)(void *ctx, uint64_t offset, unsigned int len);
	void (*write)(void *ctx, uint64_t offset, uint64_t value,
		      unsigned int len);
	void *unused[2];
	int byte_order;
	struct {
		unsigned int min, max;
		void *unused[2];
	} accepted, implemented;
};

/* Under -icount, the virtual clock is the count of instructions plus @bias. */
struct timers_state {
	int64_t unused[5];
	int64_t bias;
};

/* Room for an object whose layout does not matter here. */
struct opaque {
	_Alignas(16) char bytes[1024];
};

typedef void property_fn(void *device, void *visitor, const char *name,
			 void *ctx, void **error);

enum {
	VIRTUAL_CLOCK = 1,
	LITTLE_ENDIAN_DEVICE = 2
};

extern struct opaque address_space_memory __attribute__((weak));
extern struct timers_state timers_state __attribute__((weak));

/* Only 10.0 has it. */
void device_class_set_legacy_reset(void *class, void (*reset)(void *device))
	__attribute__((weak));
void *type_register_static(const struct type_description *type)
	__attribute__((weak));
void *object_class_property_add(void *class, const char *name, const char *type,
				property_fn *get, property_fn *set,
				void *release, void *ctx);
bool visit_type_str(void *visitor, const char *name, char **value,
		    void **error);
void memory_region_init_io(struct opaque *object, void *owner,
			   const struct region_ops *ops, void *ctx,
			   const char *name, uint64_t size);
void pci_register_bar(void *device, int bar, uint8_t flags,
		      struct opaque *region);
void pci_default_write_config(void *device, uint32_t addr, uint32_t value,
			      int len);
void *pci_device_iommu_address_space(void *device);
uint32_t address_space_rw(void *space, uint64_t addr, uint64_t attributes,
			  void *buf, uint64_t len, bool write);
void *get_system_io(void);
void *get_system_memory(void);
void memory_region_add_subregion_overlap(void *parent, uint64_t offset,
					 struct opaque *region, int priority);
int64_t icount_get_raw(void);
int64_t qemu_clock_get_ns(int clock);
void timer_init_full(struct opaque *object, void *group, int clock, int scale,
		     int flags, void (*fn)(void *ctx), void *ctx);
void timer_mod_ns(struct opaque *timer, int64_t when);

static inline bool is_release_10(void)
{
	return device_class_set_legacy_reset;
}

/* The attributes of a plain access to memory. */
static inline uint64_t no_attributes(void)
{
	return is_release_10() ? 1ULL << 32 : 1;
}

#endif
