/* SPDX-License-Identifier: GPL-2.0 */
/* From traffic, or a capture, to the templates and fields that the module takes. */
#ifndef WR_RAW_FRAMES_H
#define WR_RAW_FRAMES_H

#include <sys/stat.h>

#include <wirerate/compare.h>

#include "model/traffic.h"
#include "sys/module.h"

/* template.c: the sizes, with FCS, that hold the headers of @traffic and suit @mtu. */
int frames_bounds(const struct traffic *traffic, u32 mtu, u32 *shortest,
		  u32 *longest);

/* frameset.c */
/* Refuses another frame, or file of them, of @bytes that the run cannot hold. */
int frameset_check(const struct frameset *frameset, u64 bytes);
/* Points @frame at @len new zeros. */
int frameset_append(struct frameset *frameset, u32 len, u8 **frame);
void frameset_free(struct frameset *frameset);

/* template.c: what the frames of a stream are made of. */
struct templates {
	struct layout layout;
	u8 head[WR_HEAD_MAX]; /* the headers and the stamp */
	u32 head_len, ip_at, n, nr_bytes;
	struct wr_payload *payload; /* for each of the @n, its place in @bytes */
	u8 *bytes;
};

int templates_make(struct templates *all, const struct traffic *traffic,
		   const char *dev, u32 mtu, u32 stream);
void templates_free(struct templates *all);

/* reference.c: a reference for the @ids from @first on, with no stream yet. Free it. */
struct wr_reference *reference_new(u32 first, u32 ids);
/* Adds the stream that has the ids of @group. Returns false if there is no room for it. */
bool reference_add(struct wr_reference **reference,
		   const struct id_group *group);
/* Puts @changes into words. With @damaged, it leaves out what may be that damage. */
void reference_describe(const struct wr_change *changes, bool damaged,
			struct line_array *lines);

/* template.c: fills @sender's set and layout. @traffic has both MAC addresses. */
int frames_build(const struct traffic *traffic, const char *dev, u32 mtu,
		 struct module_sender *sender);

struct sender;
/* replay.c: the same from a capture, which keeps an address that @traffic lacks. */
int frames_replay(struct traffic *traffic, struct sender *sender);
/* Refuses frames that no port could send. */
int frames_check(const struct traffic *traffic, const char *dev);

/* capture.c: a capture, read as the Ethernet frames that were on the wire. */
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
