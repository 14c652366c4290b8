wirerate(8)

; SPDX-License-Identifier: GPL-2.0

# NAME

wirerate - find out whether a link is as fast as it can be, and what stops it

# SYNOPSIS

*wirerate* _command_ [_operand_...] [_option_...]

*wirerate* _command_ *--help*

# DESCRIPTION

*wirerate* sends raw Ethernet frames from a kernel module, and runs TCP over the
same ports. It compares both with the most that the link could carry, and names
what limits them. This page explains the answers. For the options of a command,
with examples, give it *--help*.

It floods the link, so never use it on a production network. Without *--force*
it refuses a port that anything depends on, directly or through a stacked device
or a tunnel: routes that amount to a default, another program's connection, a
device or container in another namespace, or a virtual function in use.
Raw frames need root. The module is loaded on
first use.

*--to* names the port at the other end of the cable: _eth1_ on this host,
or [_user_@]_host_:_eth1_ over ssh. The other host needs *wirerate* too. If you do
not log in there as root, give *--wirerate-path 'sudo wirerate'*.

# COMMANDS

*validate*
	Sign off an adapter or a device with the tests of RFC 2544.

*compare*
	Find what limits a link, by running raw frames and TCP over it.

*send*, *recv*
	Send raw frames, and count those that arrive.

*tcp*, *serve*
	Measure TCP, and be the far end of that.

*sockets*
	Find what limits another program's TCP connections.

*inspect*, *limits*
	Show a port's adapter and settings, and calculate what a link can carry.

*report*
	Show, compare or add up results that were saved with *--save*.

*status*, *stop*
	List the runs on this host, and end one.

*import-pktgen*
	Turn pktgen's report, a list of its commands, or a script whose settings
	are all literal into a profile for *send*. Run any other script first, and
	import _/proc/net/pktgen/DEV_. With *APPEND=yes*, the kernel's
	pktgen\_sample scripts keep their settings and send nothing.

# OUTCOMES

A run that has pass marks, such as *--min-throughput 99%*, begins its result
with one of these words.

*PASS*
	Every figure is known and meets its mark, and nothing that was seen speaks
	against the link. *validate* ends with an error test, and gives the bit
	error ratio that it excluded beside the outcome.

*FAIL*
	The link missed a mark, or had a fault. These fail even with no mark: a
	corrupt or duplicated frame, an uncorrectable PCIe error, a missing or
	changed carrier or speed, and a stream or queue that delivers nothing.

*INCONCLUSIVE*
	The link is not shown to be good or bad. The test host was the limit, a
	figure is unknown, or the run ended early. Or a mark is a share of a link
	that is slower than its ports advertise; give *--link* if that is meant.

# VERDICTS

The verdict starts from the _ceiling_: what the link allows, or a lower rate
that you asked for. Its _account_ shows how much of that arrived, and what each
cause cost. A cause is named as the limit only if it explains more than half of
what is missing. The lines under _because_ are the evidence, and those under
_try_ say what to do next.

Where several causes would look alike, the verdict lists them as suspects, and
gives the command that tells them apart. _verdicts.md_, in the package's
documentation, has an example and a remedy for each limit.

@LIMITS@

# UNITS

*k*, *M* and *G* are powers of ten; *Ki*, *Mi* and *Gi* are powers of two. A
frame's size includes its FCS and tags. The bit rate of raw frames includes 20
more bytes a frame for the preamble and the gap, so *1G* is all of Gigabit
Ethernet. TCP's rate is that of its data. A time with no unit is in seconds.
Pass marks and *--link* need their unit.
Jitter is the 99.9th percentile of the latency less its minimum.

# EXIT STATUS

*0*
	The run did what was asked. Without a pass mark, loss is only a measurement.

*1*
	The run failed, ended early, missed a rate that you gave by over 1%, or
	delivered nothing intact. Or its outcome is FAIL or INCONCLUSIVE. *report*
	ignores the outcome that is saved in a file.

*2*
	Bad input. Nothing was sent.

# FILES

_/run/wirerate/_
	Settings to put back, should a run be killed.

_/run/wirerate.lock_
	Shows which ports are in use.

# SECURE BOOT

The kernel then loads only signed modules. DKMS signs this one with a key of
the machine's own. Enrol that once with *mokutil --import
/var/lib/dkms/mok.pub*, and confirm at the next boot. On Ubuntu the key is
_/var/lib/shim-signed/mok/MOK.der_.

# SEE ALSO

*ethtool*(8), *ss*(8), and the pages under _share/doc/wirerate_, which include
a glossary and a JSON Schema for results.
