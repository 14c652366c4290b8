# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
name: wirerate
protocol: genetlink-legacy # only that level gives a family a version
version: 2
doc: >-
  Sends frames from the kernel and counts those that arrive. A run belongs to
  the socket that made it: run-new, frames-add, sender-add and receiver-add
  configure it, run-start starts it, and it lasts until run-del or until that
  socket closes. Lengths leave out the FCS. Times are CLOCK_MONOTONIC. A
  request whose header has another version than the family's fails with EPROTO.

definitions:
  - { type: const, name: max-runs, value: 256 }
  - { type: const, name: max-streams, value: 1024 }
  - { type: const, name: max-receivers, value: 128 }
  - { type: const, name: max-fields, value: 32 }
  - { type: const, name: max-checksums, value: 2 }
  - { type: const, name: max-frame-len, value: 16380 }
  - { type: const, name: max-frames, value: 16777216 }
  - { type: const, name: max-frame-bytes, value: 1073741824 }
  - { type: const, name: max-burst, value: 1000000 }
  - { type: const, name: max-slots, value: 16384 }
  - { type: const, name: max-pool-bytes, value: 67108864 }
  - { type: const, name: max-tracks, value: 8192 }
  - { type: const, name: max-outages, value: 127 }
  - type: enum
    name: engine
    entries:
      - auto
      - pool
      - copy
      - qdisc
      - inject
      - offload
      - xdp
      - direct
  - type: enum
    name: steering
    doc: Which frames a receiver takes on a hardware queue of its own, at the least.
    entries:
      - none
      - udp4
      - ip4
      - ip
  - type: enum
    name: timing
    entries:
      - constant
      - poisson
      - recorded
  - type: enum
    name: state
    entries:
      - configured
      - sending
      - listening
      - ended
  - type: enum
    name: end
    entries:
      - none
      - count
      - time
      - stopped
      - owner-exit
      - other-port
      - link-down
      - carrier-lost
      - stalled
      - device-removed
      - device-moved
      - queue-removed
      - mtu-lowered
      - offload-disabled
      - cpu-offline
      - suspend
      - frame-changed
  - type: enum
    name: part
    entries:
      - either
      - senders
      - receivers

attribute-sets:
  - name: run
    attributes:
      - { name: pad, type: pad }
      - { name: id, type: u32 }
      - name: time-ns
        type: u64
        doc: How long the senders may send. Without it there is no limit.
      - name: frames
        type: u32
        doc: How many templates frames-add will bring.
      - name: bytes
        type: u32
        doc: The sum of their lengths.
      - { name: frame, type: nest, nested-attributes: frame, multi-attr: true }
      - { name: state, type: u32, enum: state }
      - name: end
        type: u32
        enum: end
        doc: Why the run was told to end, if it was.
      - name: pid
        type: u32
        doc: The owner's process, if the caller's PID namespace sees it.
      - { name: elapsed-ns, type: u64 }
      - name: part
        type: u32
        enum: part
        doc: What run-stop is to stop. Receivers take the senders with them.
      - name: keep-going
        type: flag
        doc: >-
          A lost carrier does not end the run. The frames that fall due
          meanwhile use up their sequence numbers, and are not sent.
  - name: frame
    attributes:
      - name: data
        type: binary
        doc: >-
          From 60 bytes. Whatever a field or the stamp will write is zero, and
          the checksums are right for that.
      - name: gap-ns
        type: u64
        doc: With recorded timing, the time from this frame to the next.
  - name: sender
    attributes:
      - { name: pad, type: pad }
      - { name: run, type: u32 }
      - { name: ifindex, type: u32 }
      - { name: engine, type: u32, enum: engine }
      - name: first-frame
        type: u32
        doc: The first of the run's templates that this sender uses.
      - name: frames
        type: u32
        doc: How many it uses, in turn and over again.
      - name: count
        type: u64
        doc: Frames to send, over all the workers.
      - name: millipps
        type: u64
        doc: Frames in 1000 seconds. With no rate the sender is unpaced.
      - name: bps
        type: u64
        doc: Bits a second, with FCS, preamble and gap.
      - name: final-rate
        type: u64
        doc: In the rate's unit. A straight ramp reaches it at time-ns.
      - { name: timing, type: u32, enum: timing }
      - name: burst
        type: u32
        doc: Frames that each worker sends back to back.
      - { name: seed, type: u64 }
      - name: flow-length
        type: u32
        doc: Frames for which the fields keep their values.
      - name: slots
        type: u32
        doc: >-
          Buffers for each worker. More than the ring holds is best. The direct
          engine keeps at most this many frames on their way.
      - { name: stamp, type: nest, nested-attributes: stamp }
      - name: checksum
        type: nest
        nested-attributes: checksum
        multi-attr: true
        doc: The stamp feeds the first one.
      - { name: field, type: nest, nested-attributes: field, multi-attr: true }
      - name: worker
        type: nest
        nested-attributes: worker
        multi-attr: true
      - name: catch-up-ns
        type: u64
        doc: >-
          The most delay that a worker makes up for, by sending at full speed.
          Up to 100 ms, which is the default.
      - name: shadow
        type: flag
        doc: >-
          Nothing is sent. The receiver on the port, which has a queue of its own
          and its reference, is to expect these frames, from as many workers.
      - name: delay-ns
        type: u32
        doc: How long after the start a paced sender's schedule begins. Up to 1 ms.
      - name: dst-mac
        type: u64
        doc: The destination in a sender's first template.
      - { name: new-dst-mac, type: u64 }
  - name: stamp
    attributes:
      - name: stream
        type: u32
        doc: The first worker's 24-bit stream id. The others count up.
      - name: stream-offset
        type: u32
        doc: Where the low 16 bits of the id go.
      - { name: seq-offset, type: u32 }
      - { name: time-offset, type: u32 }
      - { name: first-seq, type: u32 }
      - name: pktgen
        type: flag
        doc: The time is 8 bytes of wall clock, and there is no stream id.
  - name: checksum
    attributes:
      - name: offset
        type: u32
        doc: Of a 16-bit Internet checksum. Every offset is even.
      - name: nonzero
        type: flag
        doc: Send 0 as 0xffff.
  - name: field
    attributes:
      - { name: offset, type: u32 }
      - name: width
        type: u32
        doc: 2, 4, 6 or 8 bytes, big-endian.
      - { name: first, type: u64 }
      - { name: step, type: u64 }
      - name: steps
        type: u64
        doc: The last value is first + step * steps.
      - { name: random, type: flag }
      - name: checksums
        type: u32
        doc: Bit N is set if the field feeds checksum N.
      - { name: pad, type: pad }
      - name: draw
        type: u32
        doc: >-
          Random fields with the same draw and steps move together. By default it is
          the field's place, from 0.
  - name: worker
    attributes:
      - { name: cpu, type: u32 }
      - { name: queue, type: u32 }
  - name: stream
    attributes:
      - { name: pad, type: pad }
      - { name: run, type: u32 }
      - name: sender
        type: u32
        doc: Senders count from 0, in the order added.
      - { name: ifname, type: string }
      - { name: engine, type: u32, enum: engine }
      - { name: cpu, type: u32 }
      - { name: queue, type: u32 }
      - { name: end, type: u32, enum: end }
      - name: frames
        type: u64
        doc: Accepted by the driver.
      - { name: bytes, type: u64 }
      - name: dropped
        type: u64
        doc: Offers that the driver dropped. The frame is offered again.
      - name: busy
        type: u64
        doc: Offers that the driver handed back.
      - name: held
        type: u64
        doc: Frames that the driver had not released at the end.
      - { name: first-ns, type: u64 }
      - name: last-ns
        type: u64
        doc: When the driver released the last frame.
      - name: blocked-ns
        type: u64
        doc: Spent with a frame due and no room for it.
      - name: idle-ns
        type: u64
        doc: The time for which this CPU's thread had nothing to send.
      - name: slipped-ns
        type: u64
        doc: Schedule given up, because catching up is bounded.
      - { name: pool-bytes, type: u64 }
      - name: absent-ns
        type: u64
        doc: The time for which other work kept that thread from its CPU.
      - name: starved-ns
        type: u64
        doc: The part of that time which this stream's queue did not outlast.
      - name: hardware-queue
        type: u32
        doc: >-
          The spare queue that the direct engine sends on. Of the driver's
          queue it only borrows the lock.
      - name: unsent
        type: u64
        doc: With keep-going, the frames that fell due with no carrier.
      - name: outage
        type: nest
        nested-attributes: outage
        multi-attr: true
        doc: The port's latest, with the first stream of each sender.
      - name: spun-ns
        type: u64
        doc: The part of idle-ns in which the thread surely had its CPU.
  - name: outage
    attributes:
      - { name: pad, type: pad }
      - name: from-ns
        type: u64
        doc: When the carrier was seen to be lost.
      - name: to-ns
        type: u64
        doc: When it was seen again, or 0.
      - { name: unsent, type: u64 }
      - name: number
        type: u64
        doc: How many the port had before it.
  - name: receiver
    attributes:
      - { name: pad, type: pad }
      - { name: run, type: u32 }
      - { name: ifindex, type: u32 }
      - name: tracks
        type: u32
        doc: Room for this many (stream, CPU, queue) combinations.
      - name: first-mac
        type: u64
        doc: Frames sent to this range are counted, and any stamp ignored.
      - { name: last-mac, type: u64 }
      - { name: index, type: u32 }
      - { name: ifname, type: string }
      - name: tap
        type: flag
        doc: The port's handler is taken, so a packet hook counts the frames.
      - { name: end, type: u32, enum: end }
      - name: other
        type: u64
        doc: Other frames, passed on.
      - name: untracked
        type: u64
        doc: Frames of ours that found no room in the tracks.
      - name: corrupt
        type: u64
        doc: Frames with a stamp that arrived damaged. No track has them.
      - name: outage
        type: nest
        nested-attributes: outage
        multi-attr: true
      - name: first-stream
        type: u32
        doc: >-
          The first of the stream ids to expect. Their frames, like those of any
          stream that it has counted, are still dropped after the run.
      - { name: streams, type: u32, doc: How many ids to expect. }
      - name: reference-bytes
        type: u32
        doc: >-
          Room for what those streams send, up to 4 MiB. It starts as zeros, which
          leave frames to their checksums. See wirerate/reference.h.
      - { name: reference-at, type: u32 }
      - { name: reference, type: binary }
      - name: changes
        type: binary
        doc: How headers were changed. A struct wr_change for each enum wr_item.
      - { name: steering, type: u32, enum: steering }
      - { name: cpu, type: u32, doc: Where its own queue is polled. }
      - { name: queue, type: u32, doc: The number of that queue. }
      - { name: busy-ns, type: u64, doc: The time that its frames took. }
      - { name: matched, type: u64, doc: Those that were as a shadow made them. }
  - name: track
    attributes:
      - { name: pad, type: pad }
      - { name: run, type: u32 }
      - name: histogram
        type: flag
        doc: >-
          Adds the trend, and the latency of the latest interval. Each such
          request by the run's owner ends an interval.
      - { name: receiver, type: u32 }
      - { name: stream, type: u32 }
      - { name: queue, type: u32 }
      - name: frames
        type: u64
        doc: Duplicates included.
      - { name: bytes, type: u64 }
      - { name: duplicates, type: u64 }
      - { name: reordered, type: u64 }
      - name: late
        type: u64
        doc: Reordered too far to be told from a duplicate.
      - name: lowest
        type: u64
        doc: A sequence number, extended past 32 bits.
      - { name: highest, type: u64 }
      - { name: first-ns, type: u64 }
      - { name: last-ns, type: u64 }
      - { name: latency-min, type: u64 }
      - { name: latency-max, type: u64 }
      - { name: latency-sum, type: u64 }
      - { name: first-bucket, type: u32 }
      - name: bucket
        type: u64
        multi-attr: true
        doc: Counts, from first-bucket up. See wirerate/hist.h.
      - name: checked
        type: u64
        doc: The frames that were checked in full.
      - name: trend-folds
        type: u32
        doc: How often the windows of the trend have doubled.
      - name: trend
        type: u32
        multi-attr: true
        doc: The least delay in each window. See wirerate/trend.h.
      - name: history
        type: flag
        doc: Asks for the latest cuts and silences. See wirerate/history.h.
      - { name: cut, type: nest, nested-attributes: cut, multi-attr: true }
      - name: silence
        type: nest
        nested-attributes: silence
        multi-attr: true
      - name: first-silence
        type: u32
        doc: How many silences came before those that are listed.
      - name: cpu
        type: u32
        doc: The CPU that counted its frames.
      - name: longest-step
        type: u64
        doc: The most by which one frame raised the highest number.
  - name: cut
    attributes:
      - { name: pad, type: pad }
      - { name: frames, type: u64 }
      - { name: highest, type: u64 }
      - { name: at-ns, type: u64 }
      - { name: time, type: u64 }
  - name: silence
    attributes:
      - { name: pad, type: pad }
      - { name: from-ns, type: u64 }
      - { name: to-ns, type: u64 }
      - { name: before, type: u64 }
      - { name: after, type: u64 }

operations:
  list:
    - name: run-new
      doc: Makes a run that belongs to this socket.
      attribute-set: run
      flags: [ admin-perm ]
      do:
        request:
          attributes:
            [ time-ns, frames, bytes, keep-going ]
        reply:
          attributes:
            [ id ]
    - name: frames-add
      doc: Appends templates. For the owner, before the start.
      attribute-set: run
      flags: [ admin-perm ]
      do:
        request:
          attributes:
            [ id, frame ]
    - name: sender-add
      doc: Adds traffic on a port. For the owner, before the start.
      attribute-set: sender
      flags: [ admin-perm ]
      do:
        request:
          attributes:
            [ run, ifindex, engine, first-frame, frames, count, millipps, bps,
              final-rate, timing, burst, seed, flow-length, slots, stamp,
              checksum, field, worker, catch-up-ns, shadow, delay-ns ]
    - name: receiver-add
      doc: Starts counting on a port. For the owner, before the start.
      attribute-set: receiver
      flags: [ admin-perm ]
      do:
        request:
          attributes:
            [ run, ifindex, tracks, first-mac, last-mac, first-stream,
              streams, reference-bytes, steering, cpu ]
    - name: run-start
      doc: Starts every worker at once. For the owner.
      attribute-set: run
      flags: [ admin-perm ]
      do:
        request:
          attributes:
            [ id ]
    - name: run-stop
      doc: >-
        Stops the part that is named. By default that is the senders or, if
        none is sending, the receivers. The counts remain. For any
        administrator of the namespace.
      attribute-set: run
      flags: [ admin-perm ]
      do:
        request:
          attributes:
            [ id, part ]
    - name: run-del
      doc: Ends a run at once and forgets it. For the owner.
      attribute-set: run
      flags: [ admin-perm ]
      do:
        request:
          attributes:
            [ id ]
    - name: run-get
      doc: Lists the runs of this namespace, or one.
      attribute-set: run
      dump:
        request:
          attributes:
            [ id ]
        reply:
          attributes:
            [ id, time-ns, state, end, pid, elapsed-ns ]
    - name: stream-get
      doc: Lists each worker of each sender, with its counts.
      attribute-set: stream
      dump:
        request:
          attributes:
            [ run ]
        reply:
          attributes:
            [ run, sender, ifname, engine, cpu, queue, end, frames, bytes,
              dropped, busy, held, first-ns, last-ns, blocked-ns, idle-ns,
              slipped-ns, pool-bytes, absent-ns, starved-ns, unsent, outage,
              spun-ns ]
    - name: receiver-get
      doc: Lists the receivers.
      attribute-set: receiver
      dump:
        request:
          attributes:
            [ run ]
        reply:
          attributes:
            [ run, index, ifname, tap, end, other, untracked, corrupt, outage,
              changes, queue, busy-ns, matched ]
    - name: track-get
      doc: Lists what arrived, by stream, CPU and queue.
      attribute-set: track
      dump:
        request:
          attributes:
            [ run, histogram, history ]
        reply:
          attributes:
            [ run, receiver, stream, queue, frames, bytes, duplicates,
              reordered, late, lowest, highest, first-ns, last-ns,
              latency-min, latency-max, latency-sum, first-bucket, bucket,
              checked, trend-folds, trend, cut, silence, first-silence ]
    - name: run-ntf
      doc: A run has changed its state.
      notify: run-get
      mcgrp: events
    - name: reference-add
      doc: >-
        Writes a piece of the latest receiver's reference. For the owner, before
        the start.
      attribute-set: receiver
      flags: [ admin-perm ]
      do:
        request:
          attributes:
            [ run, reference-at, reference ]
    - name: redirect
      doc: >-
        Gives a new destination to the port's senders that had this one at first, as
        when a gateway has moved. It acts on the runs of the caller's process, at any
        time.
      attribute-set: sender
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ ifindex, dst-mac, new-dst-mac ]

mcast-groups:
  list:
    - name: events
