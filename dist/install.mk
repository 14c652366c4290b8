# SPDX-License-Identifier: GPL-2.0
# Installing and packaging; part of the top-level Makefile.

PREFIX ?= /usr/local
VERSION := $(shell cut -sd'"' -f2 include/wirerate/version.h)

BINDIR := $(PREFIX)/bin
DOCDIR := $(PREFIX)/share/doc/wirerate
MANUAL := $(PREFIX)/share/man/man8/wirerate.8
COMPLETION := $(PREFIX)/share/bash-completion/completions/wirerate
UNITDIR ?= $(PREFIX)/lib/systemd/system
MODULE := /lib/modules/$(RELEASE)/updates/wirerate.ko
DKMSDIR := /usr/src/wirerate-$(VERSION)

.PHONY: manual install install-ctl install-module install-dkms uninstall dist deb

manual: $(BUILD)/wirerate.8

$(BUILD)/wirerate.8: dist/wirerate.8.scd ctl/model/limits.h
	@mkdir -p $(@D)
	sed -n 's/^LIMIT(.*"\(.*\)", "\(.*\)")$$/*\1*\n\t\2.\n/p' ctl/model/limits.h | \
		sed -e '/^@LIMITS@$$/ { r /dev/stdin' -e 'd }' $< | scdoc >$@.new
	mv $@.new $@

install: install-ctl $(if $(RELEASE),install-module)
	$(if $(RELEASE),,$(warning no kernel headers in '$(KDIR)', so the module \
		is not installed; raw frames need it, and TCP does not))

install-ctl: $(BUILD)/wirerate $(BUILD)/wirerate.8
	install -D $(BUILD)/wirerate "$(DESTDIR)$(BINDIR)/wirerate"
	install -Dm644 $(BUILD)/wirerate.8 "$(DESTDIR)$(MANUAL)"
	install -Dm644 dist/completion.bash "$(DESTDIR)$(COMPLETION)"
	sed 's|@BINDIR@|$(BINDIR)|' dist/wirerate.service | install -Dm644 \
		/dev/stdin "$(DESTDIR)$(UNITDIR)/wirerate.service"
	install -Dm644 -t "$(DESTDIR)$(DOCDIR)" README.md
	install -Dm644 -t "$(DESTDIR)$(DOCDIR)/docs" docs/*
	install -Dm644 -t "$(DESTDIR)$(DOCDIR)/examples" examples/*

install-module: module
	install -Dm644 $(BUILD)/$(RELEASE)/wirerate.ko "$(DESTDIR)$(MODULE)"
	$(if $(DESTDIR),,/sbin/depmod $(RELEASE))

install-dkms:
	for file in dkms.conf $(MODULE_SRCS); do \
		install -Dm644 $$file "$(DESTDIR)$(DKMSDIR)/$$file" || exit; \
	done

uninstall:
	rm -f $(foreach file,$(BINDIR)/wirerate $(MANUAL) $(COMPLETION) \
		$(UNITDIR)/wirerate.service $(if $(RELEASE),$(MODULE)),"$(DESTDIR)$(file)")
	rm -rf "$(DESTDIR)$(DOCDIR)"
	$(if $(DESTDIR),,$(if $(RELEASE),/sbin/depmod $(RELEASE)))

# Both are made from the last commit.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=wirerate-$(VERSION)/ \
		-o $(BUILD)/wirerate-$(VERSION).tar.gz HEAD

deb: dist
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb
	tar -xf $(BUILD)/wirerate-$(VERSION).tar.gz -C $(BUILD)/deb
	cd $(BUILD)/deb/wirerate-$(VERSION) && \
		env -u MAKEFLAGS -u BUILD dpkg-buildpackage -b -us -uc
