# SPDX-License-Identifier: GPL-2.0
#
#   make          the controller and the module
#   make ctl      BUILD/wirerate
#   make module   BUILD/RELEASE/wirerate.ko, for the running kernel or KDIR=
#   make unit     BUILD/san/: unit tests and the controller, with sanitizers
#   make model    BUILD/ixgbe-model.so, the lab's 10GbE adapter
#   make uapi     regenerates the uapi header from the netlink spec
#   make schema   regenerates docs/result.schema.json from the field tables
#   make install  and uninstall, with DESTDIR= and PREFIX=
#   make dist     a source tarball; make deb, the Debian packages
#   make clean
#
# Every output appears by a rename, so builds may overlap each other and guests.

BUILD ?= build
# Dependency files name their objects, so a folder must have one spelling.
override BUILD := $(patsubst $(CURDIR)/%,%,$(abspath $(BUILD)))
KDIR ?= /lib/modules/$(shell uname -r)/build
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/wirerate/tools

PKGS := libmnl json-c libpcap libpci inih zlib

# Without these two the controller still builds, and refuses to use XDP.
# libbpf has bpf_xdp_query_id() from 0.7.
CLANG ?= clang
XDP := $(shell pkg-config --atleast-version=0.7 libbpf && command -v $(CLANG))
PKGS += $(if $(XDP),libbpf)

CFLAGS ?= -O2 -g
# The scripts set WERROR. A newer compiler's warning must not stop an install.
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE $(WERROR) \
	-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
# Records embed one another by name, and their tables reach any of them by offset.
CTL_CFLAGS = $(BASE_CFLAGS) -fms-extensions -Wno-microsoft-anon-tag \
	-fno-strict-aliasing -Ictl -Iinclude -Iinclude/uapi -pthread \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PKGS)))
CTL_LIBS = $(shell pkg-config --libs $(PKGS)) -pthread -lm
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer

files = $(sort $(shell find $(1) $(2) 2>/dev/null))
# A folder's time stamp moves when a file leaves it, which must relink too.
folders = $(addsuffix /.,$(call files,$(1),-type d))

.PHONY: all ctl module unit model uapi cflags clean

all: ctl module

# ---- The controller and its unit tests ----

CTL_SRCS := $(call files,ctl,-name '*.c' ! -name '*.bpf.c')
CTL_OBJS := $(CTL_SRCS:%.c=$(BUILD)/obj/%.o)
SAN_OBJS := $(CTL_SRCS:%.c=$(BUILD)/san/obj/%.o)
UNIT_SRCS := $(wildcard selftests/unit/*.c)
UNIT_OBJS := $(UNIT_SRCS:%.c=$(BUILD)/san/obj/%.o)
UNITS := $(UNIT_SRCS:selftests/%.c=$(BUILD)/san/%)

define compile
@mkdir -p $(@D)
@echo '  CC      $@'
@$(CC) $(CTL_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(1) -MMD -MP -MT $@ \
	-MF $@.$$$$.dep -c -o $@.$$$$ $< && \
	mv $@.$$$$.dep $(@:.o=.d) && mv $@.$$$$ $@
endef

define link
@mkdir -p $(@D)
@echo '  LD      $@'
@$(CC) $(CFLAGS) $(LDFLAGS) -o $@.$$$$ $(filter %.o %.c,$^) $(1) && \
	mv $@.$$$$ $@
endef

ctl: $(BUILD)/wirerate
unit: $(BUILD)/san/wirerate $(UNITS)

$(BUILD)/obj/%.o: %.c Makefile
	$(call compile)

# With sanitizers, optimising takes three times as long as the rest.
$(BUILD)/san/obj/%.o: %.c Makefile
	$(call compile,-O0 $(SANITIZE))

ifeq ($(XDP),)
$(info note: XDP is left out; it needs clang, and libbpf 0.7 or later)
else
XDP_OBJS := $(filter %/sys/xdp.o,$(CTL_OBJS) $(SAN_OBJS))
$(XDP_OBJS) cflags: CTL_CFLAGS += -DXDP_OBJECT='"$(BUILD)/receive.bpf.o"'
$(XDP_OBJS): $(BUILD)/receive.bpf.o
endif

$(BUILD)/receive.bpf.o: ctl/sys/receive.bpf.c ctl/sys/xdp_table.h \
		$(wildcard include/wirerate/*.h)
	@mkdir -p $(@D)
	@echo '  BPF     $@'
	@$(CLANG) -target bpf -mcpu=v3 -O2 -g -ffreestanding $(BASE_CFLAGS) \
		-D__HAVE_BUILTIN_BSWAP16__ -D__HAVE_BUILTIN_BSWAP32__ \
		-Ictl -Iinclude -fdebug-prefix-map=$(CURDIR)=. \
		-idirafter /usr/include/$(shell cc -print-multiarch) \
		-c -o $@.$$$$ $< && mv $@.$$$$ $@

$(BUILD)/wirerate: $(CTL_OBJS) $(call folders,ctl)
	$(call link,$(CTL_LIBS))

$(BUILD)/san/wirerate: $(SAN_OBJS) $(call folders,ctl)
	$(call link,$(SANITIZE) $(CTL_LIBS))

$(UNITS): $(BUILD)/san/unit/%: $(BUILD)/san/obj/selftests/unit/%.o \
		$(filter-out %/ctl/cli/main.o,$(SAN_OBJS))
	$(call link,$(SANITIZE) $(CTL_LIBS) -lcmocka)

-include $(wildcard $(patsubst %.o,%.d,$(CTL_OBJS) $(SAN_OBJS) $(UNIT_OBJS)))

# For tools that parse the controller as the compiler does.
cflags:
	@echo $(CTL_CFLAGS)

# ---- The module ----

RELEASE := $(shell cut -sd'"' -f2 $(KDIR)/include/generated/utsrelease.h \
	2>/dev/null)
MODULE_SRCS := Kbuild $(call files,kmod include,-name '*.[ch]')

# A module needs its kernel's toolchain. LLVM=-16, say, names a version.
ifneq ($(shell grep -sx CONFIG_CC_IS_CLANG=y $(KDIR)/include/config/auto.conf),)
export LLVM ?= 1
endif

ifeq ($(RELEASE),)
module:
	$(error no kernel headers in '$(KDIR)'; install them or set KDIR)
else
module: $(BUILD)/$(RELEASE)/wirerate.ko
endif

$(BUILD)/$(RELEASE)/wirerate.ko: $(MODULE_SRCS) $(call folders,kmod include)
	+@scripts/lib/build-module $(KDIR) $(@D) $(MODULE_SRCS)

# ---- Aids for the tests ----

.PHONY: test-aids bench-aids fuzz
LIBRARY_OBJS := $(filter-out %/ctl/cli/main.o,$(CTL_OBJS))

test-aids: $(BUILD)/abuse $(BUILD)/together $(BUILD)/rejudge \
	$(BUILD)/$(RELEASE)/wrtest.ko

bench-aids: $(BUILD)/socket_peers

$(BUILD)/socket_peers: $(BUILD)/obj/selftests/bench/socket_peers.o
	$(call link,$(CTL_LIBS))

$(BUILD)/abuse: $(BUILD)/obj/selftests/tools/abuse.o $(LIBRARY_OBJS)
	$(call link,-Xlinker --wrap=nl_talk $(CTL_LIBS))

$(BUILD)/together $(BUILD)/rejudge: $(BUILD)/%: \
		$(BUILD)/obj/selftests/tools/%.o $(LIBRARY_OBJS)
	$(call link,$(CTL_LIBS))

$(BUILD)/$(RELEASE)/wrtest.ko: $(wildcard selftests/driver/*)
	@mkdir -p $(@D)/driver && cp -u $^ $(@D)/driver
	+@flock $(@D)/driver $(MAKE) --no-print-directory -C $(KDIR) \
		M=$(abspath $(@D))/driver modules
	@cp $(@D)/driver/wrhog.ko $(@D)/$$$$ && mv $(@D)/$$$$ $(@D)/wrhog.ko
	@cp $(@D)/driver/wrtest.ko $@.$$$$ && mv $@.$$$$ $@

# Only what reads or renders outside input is instrumented.
FUZZ_SRCS := selftests/fuzz/fuzz.c $(filter ctl/cli/% ctl/model/% ctl/output/% \
	$(addprefix ctl/,base/format.c base/json.c base/lines.c base/opt.c \
	base/ranges.c base/record.c base/units.c agent/message.c agent/link.c \
	raw/frames/capture.c raw/frames/capture_file.c raw/frames/template.c raw/frames/frameset.c \
	study/tcp/sweep.c tcp/iperf3.c), \
	$(filter-out ctl/cli/main.c,$(CTL_SRCS)))
FUZZ_OBJS := $(FUZZ_SRCS:%.c=$(BUILD)/fuzz/%.o)

fuzz: $(BUILD)/fuzz/fuzz

$(FUZZ_OBJS) $(BUILD)/fuzz/fuzz: private CC := $(CLANG)
$(BUILD)/fuzz/%.o: %.c Makefile
	$(call compile,-O1 $(SANITIZE) -fsanitize=fuzzer-no-link)

$(BUILD)/fuzz/fuzz: $(FUZZ_OBJS) \
		$(filter-out $(FUZZ_SRCS:%.c=$(BUILD)/obj/%.o),$(LIBRARY_OBJS))
	$(call link,$(SANITIZE) -fsanitize=fuzzer $(CTL_LIBS))

-include $(wildcard $(FUZZ_OBJS:.o=.d) $(BUILD)/obj/selftests/tools/*.d)

# ---- The adapter model ----

# Hidden symbols cannot clash with QEMU's. QEMU's own are bound lazily, so that
# other programs can load the library too.
MODEL_FLAGS := -fPIC -fvisibility=hidden -shared -Wl,-z,lazy

model: $(BUILD)/ixgbe-model.so

$(BUILD)/ixgbe-model.so: $(wildcard selftests/lab/ixgbe-model/*.[ch])
	$(call link,$(BASE_CFLAGS) $(MODEL_FLAGS))

# ---- The uapi header ----

UAPI ?= include/uapi/linux/wirerate.h

# The generator looks upward from the spec for a MAINTAINERS file, and never
# returns if there is none.
uapi:
	@test -d $(TOOLS)/ynl || { echo 'run scripts/setup first' >&2; exit 1; }
	@tree=$$(mktemp -d) && trap 'rm -r $$tree' EXIT && \
	mkdir -p $$tree/include $(dir $(UAPI)) && touch $$tree/MAINTAINERS && \
	cp include/wirerate.yaml $$tree/include && \
	cp $(TOOLS)/genetlink-legacy.yaml $$tree && \
	/usr/bin/python3 $(TOOLS)/ynl/ynl-gen-c.py --mode uapi --header \
		--spec $$tree/include/wirerate.yaml -o $$tree/header && \
	{ cmp -s $$tree/header $(UAPI) || cat $$tree/header >$(UAPI); }

# ---- The schema of results ----

.PHONY: schema
SCHEMA ?= docs/result.schema.json

$(BUILD)/schema: $(BUILD)/obj/selftests/tools/schema.o \
		$(filter $(BUILD)/obj/ctl/base/% %/model/tables.o,$(CTL_OBJS))
	$(call link,$(CTL_LIBS))

schema: $(BUILD)/schema
	@$< | scripts/lib/fold-json >$(SCHEMA)

include dist/install.mk

clean:
	rm -rf $(BUILD)
