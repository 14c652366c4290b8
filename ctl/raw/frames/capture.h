/* SPDX-License-Identifier: GPL-2.0 */
/* A capture, read as the Ethernet frames that were on the wire. */
#ifndef WR_RAW_CAPTURE_H
#define WR_RAW_CAPTURE_H

#include <sys/stat.h>

#include "sys/module.h"

struct capture {
	struct stat file; /* what was read, by whichever name */
	struct frameset frameset; /* with the recorded gaps */
	/* The link type, if it has no Ethernet addresses; those are then zeros. */
	const char *lacks_addresses;
	u64 span_ns; /* the gaps, but for the one after the last frame */
	size_t late_frame; /* the first that comes over a day after another, or 0 */
	size_t steps_back; /* times that its clock started again */
};

/* The bytes of a capture, for libpcap. */
struct capture_file {
	FILE *stream;
	struct gzFile_s *gzip;
	u64 bytes;
	u8 magic[4];
	u32 snap_len; /* as the header of a classic file had it; else 0 */
	const char *dialect; /* of a classic file that libpcap would misread */
	bool cut_off; /* the compressed data ended too soon */
	struct error error;
};

/* capture_file.c. Takes over @fd. Closing @file->stream closes the rest. */
int capture_file_open(struct capture_file *file, int fd);
/* Refuses what libpcap could not read, saying @why, with the command that mends it. */
int capture_file_refusal(const struct capture_file *file, const char *path,
			 const char *why);
/* @path as a shell takes it, for such a command. It lasts until the next call. */
const char *capture_word(const char *path);

/*
 * capture.c. Takes over @fd, and reads it to its end. The caller sets what the
 * run holds already in @capture->frameset, and frees that also on failure.
 */
int capture_read(struct capture *capture, int fd, const char *path);

#endif
