wirerate(8)

; SPDX-License-Identifier: GPL-2.0

# NAME

wirerate - find out whether a link is as fast as it can be, and what stops it

# SYNOPSIS

*wirerate* _command_ [_operand_...] [_option_...]

# DESCRIPTION

*wirerate* sends raw Ethernet frames from a kernel module, runs TCP over the
same ports, sets both against computed ceilings, and names the limit with its
evidence. Raw frames need root; the module is loaded on first use.

It floods. Never use it on a production network. Without *--force* it refuses
a port that carries a default route or your ssh connection, or that lies under
or over one that does.

*--to* names the other end of the cable: _eth1_ on this host, or over
ssh [_user_@]_host_:_eth1_, where *wirerate* must also be installed. If it
needs root there, give *--wirerate-path 'sudo wirerate'*. A port may be given by
its name or by an altname.

# UNITS

*k*, *M* and *G* are powers of ten; *Ki*, *Mi* and *Gi* are powers of two. A
frame's size includes its FCS and tags. Bit rates count the wire, which is 20
bytes more for each frame, so *1G* is all of Gigabit Ethernet. A bare time is in
seconds, and a bare rate in bits a second. Nothing is rounded to fit: what is ambiguous is refused.

# LONG RUNS AND LATENCY

*send* and *recv* note when frames were lost or damaged, and list each outage
with its start and length. *--keep-going* outlives a lost carrier. *--save*
renews its file as the run goes, so a crash keeps the hours before it.

*--probe* times UDP round trips on the idle path and then beside the load, and
needs no common clock. Jitter is the 99.9th percentile less the minimum.

# COMMANDS

@COMMANDS@

# EXIT STATUS

*0*
	The run did what was asked. Loss by itself is a measurement.

*1*
	It failed, ended early, missed an explicit rate by over 1%, missed a pass
	mark or could not tell, or nothing arrived intact. For *validate* and
	*compare*, also any corrupt frame.

*2*
	Bad input. Nothing was sent.

# ENVIRONMENT

*SSH_CONNECTION*, *SSH_CLIENT*
	Tell which port carries your ssh connection.

*NO_COLOR*
	Needs no setting: the output never has colour.

# FILES

_/run/wirerate/_
	Settings to put back, should a run be killed.

_/run/wirerate.lock_
	Shows which ports are in use.

# SECURE BOOT

The kernel then loads only signed modules. DKMS signs this one with a key of
the machine's own; enrol that once with *mokutil --import
/var/lib/dkms/mok.pub*, and confirm at the next boot.

# SEE ALSO

*ethtool*(8), *ss*(8), and the pages under _share/doc/wirerate_, which include
a JSON Schema for results.
