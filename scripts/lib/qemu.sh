# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # the settings are those of scripts/lab
#
# Turns the options of scripts/lab into QEMU's command line, the array "qemu".
# A comma within an option's value is written twice.

QEMU="qemu-system-x86_64"
# The root of a newer QEMU, which has an 82576.
IGB_QEMU=$CACHE/qemu

qemu_version() {
	$QEMU --version | awk 'NR == 1 { print $4 }'
}

nic_driver() {
	case $nic in
	8259?) echo ixgbe ;;
	*) echo "${nic/-/_}" ;;
	esac
}

# bytes NUMBER...
bytes() {
	printf %b "$(printf '\\x%02x' "$@")"
}

# The body of an ACPI MADT: the interrupt wiring of q35, and $max_cpus CPUs.
apic_table() {
	local id irq

	# The local APICs' address, and that there is an 8259.
	bytes 0 0 0xe0 0xfe 1 0 0 0
	for ((id = 0; id < max_cpus; id++)); do
		bytes 0 8 "$id" "$id" 1 0 0 0
	done
	# The I/O APIC, with the timer on pin 2 and PCI's lines level-triggered.
	bytes 1 12 0 0 0 0 0xc0 0xfe 0 0 0 0
	bytes 2 10 0 0 2 0 0 0 0 0
	for irq in 5 9 10 11; do
		bytes 2 10 0 $irq $irq 0 0 0 0x0d 0
	done
	# NMIs arrive on every CPU's LINT1.
	bytes 4 6 0xff 0 0 1
}

qemu_machine() {
	local cmdline=(
		console=ttyS0 loglevel=5 panic=-1 oops=panic net.ifnames=0
		printk.devkmsg=on log_buf_len=1M
		# Calibration and self-checks are slow or wrong when emulated.
		mitigations=off tsc=reliable no_timer_check cryptomgr.notests
		# This cuts udelay() to a hundredth. Emulated devices need no
		# time to settle, and a spinning CPU is very slow to emulate.
		lpj=40000
		# The booting kernel patches code that other CPUs are running,
		# and QEMU may leave them a stale breakpoint. Init starts them.
		maxcpus=1 noreplace-smp
	)
	local cpu=qemu64,+rdtscp,+popcnt

	# QEMU 7.2 can leave an earlier operand in the flags after cmpxchg16b,
	# which the slab allocator uses. An interrupt just then wrecks the guest.
	[[ $cx16 ]] || cpu+=,-cx16
	[[ -z $sse4$avx2 ]] || cpu+=,+ssse3,+sse4.1,+sse4.2
	# With only some of these, QEMU 7.2 hangs at boot.
	[[ -z $avx2 ]] || cpu+=,+xsave,+xsaveopt,+avx,+avx2
	if [[ $icount ]]; then
		qemu+=(-accel "tcg,thread=single" -icount "shift=0,sleep=off")
	else
		qemu+=(-accel "tcg,thread=multi")
	fi
	# The TSC counts instructions, so its stated rate sets the guest's clock.
	# The model's ACPI timer agrees with that, and QEMU's HPET does not.
	((${speed:-1} == 1)) ||
		cmdline+=("tsc_early_khz=${speed}000000" pmtmr=0x5f0 hpet=disable)
	# Under --icount even a halted CPU slows QEMU, and Linux 6.12 ignores
	# those that could be plugged in. So the spare ones exist only in a table.
	if ((max_cpus > cpus)); then
		apic_table >"$run/madt"
		qemu+=(-acpitable "sig=APIC,data=${run//,/,,}/madt")
		cmdline+=(acpi_apic_instance=2)
	fi
	# It covers only the devices that follow it.
	if [[ $iommu ]]; then
		qemu+=(-device intel-iommu)
		cmdline+=(intel_iommu=on iommu.strict=1)
	fi
	qemu+=(
		-nodefaults -no-user-config -no-reboot -display none
		-machine "q35,sata=off,smbus=off,i8042=off,smm=off"
		-cpu "$cpu" -smp "$cpus" -m "$memory"
		-kernel "$kernel_dir/vmlinux" -initrd "$run/initrd"
		-append "${cmdline[*]} $append"
		-chardev "file,id=console,path=${out//,/,,}/console.log"
		-serial chardev:console
	)
}

qemu_files() {
	local common=security_model=none,multidevs=remap

	qemu+=(
		-virtfs "local,mount_tag=host,path=/,readonly=on,$common"
		-virtfs "local,mount_tag=out,path=${out//,/,,},$common"
	)
}

# qemu_channel NUMBER BACKEND: the guest sees it as /dev/vport*pNUMBER.
qemu_channel() {
	qemu+=(-chardev "$2,id=channel$1"
		-device "virtserialport,nr=$1,chardev=channel$1")
}

qemu_channels() {
	local pipes=${run//,/,,}

	qemu+=(-device "virtio-serial-pci,max_ports=4")
	if [[ $terminal ]]; then
		qemu+=(-chardev "stdio,id=terminal,signal=off"
			-device "virtconsole,chardev=terminal")
	else
		qemu_channel 1 "file,path=$pipes/stdout"
		qemu_channel 2 "file,path=$pipes/stderr"
	fi
	if [[ $host_access ]]; then
		qemu_channel 3 "pipe,path=$pipes/calls"
		qemu+=(-chardev "pipe,id=qmp,path=$pipes/qmp"
			-mon "chardev=qmp,mode=control")
	fi
}

# Hubs join ports to each other and to nothing else: no frame can leave QEMU.
qemu_port() {
	local device=${nic/virtio-net/virtio-net-pci} hub=0 dump

	if [[ $wire == sink ]]; then
		# A hub holds frames back unless it has a second port.
		hub=$1
		qemu+=(-netdev "hubport,id=sink$1,hubid=$hub")
	fi
	device+=,id=nic$1,netdev=wire$1,mac=02:00:00:00:98:0$1,romfile=
	# The driver notices the end of a negotiation two seconds late, which
	# only the older QEMU can spare it.
	[[ $nic != e1000 || $(qemu_version) != 7.* ]] || device+=,autonegotiation=off
	if [[ $nic == igb ]]; then
		qemu+=(-device "pcie-root-port,id=bridge$1,chassis=$(($1 + 1)),addr=1$1.0")
		device+=,bus=bridge$1
	fi
	qemu+=(-netdev "hubport,id=wire$1,hubid=$hub" -device "$device")
	if [[ $capture ]]; then
		dump=filter-dump,id=whole$1,netdev=wire$1,queue=rx
		qemu+=(-object "$dump,file=${out//,/,,}/eth$1.pcap")
	fi
}

qemu_model_port() {
	local device=ixgbe-model,id=nic$1,bus=bridge,addr=0.$1,multifunction=on

	device+=,chip=$nic,wire=$wire${speed:+,speed=$speed}${model:+,$model}
	[[ -z $capture ]] || device+=,pcap=${out//,/,,}/eth$1.pcap
	qemu+=(-device "$device")
}

qemu_program() {
	local libraries=$IGB_QEMU/usr/lib/x86_64-linux-gnu

	qemu=("$QEMU")
	[[ $nic == igb ]] || return 0
	qemu=(env "LD_LIBRARY_PATH=$libraries" "QEMU_MODULE_DIR=$libraries/qemu"
		"$IGB_QEMU/usr/bin/$QEMU"
		-L "$IGB_QEMU/usr/share/qemu" -L "$IGB_QEMU/usr/share/seabios")
}

qemu_command() {
	qemu_program
	qemu_machine
	qemu_files
	qemu_channels
	if [[ $nic == 8259? ]]; then
		qemu=(env "LD_PRELOAD=$BUILD/ixgbe-model.so" "${qemu[@]}"
			-device "pcie-root-port,id=bridge,chassis=1,addr=10.0")
		qemu_model_port 0
		qemu_model_port 1
	else
		qemu_port 0
		qemu_port 1
	fi
}
