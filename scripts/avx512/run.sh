#!/usr/bin/env bash
# Compares the AVX-512 kernels with their generic implementations on an emulated Tiger Lake, for
# machines without AVX-512. QEMU cannot emulate it, and Bochs is slow to boot
# Linux, so boot.s calls the comparison on the bare machine.
set -euo pipefail
cd "$(dirname "$0")"
package=sluice/automata/internal/kernel
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Bochs 2.7 gets VPCOMPRESSB wrong under a full mask: it gives zeros, where a
# processor leaves the bytes as they are. This build skips the instruction then.
assembly=$("${GO:-go}" list -f '{{.Dir}}' "$package")/kernel_amd64.s
sed -E 's/^\tVPCOMPRESSB\.Z +(Z[0-9]+), (K[1-7]), \1$/\tKORTESTQ \2, \2\n\tJCS 2(PC)\n&/' "$assembly" >"$work/kernel_amd64.s"
printf '{"Replace": {"%s": "%s"}}' "$assembly" "$work/kernel_amd64.s" >"$work/overlay"

# boot.s replaces runtime.mallocgc, so every allocation must go through it.
GOEXPERIMENT=nosizespecializedmalloc GOOS=linux GOARCH=amd64 GOAMD64=v1 CGO_ENABLED=0 "${GO:-go}" test -c -vet=off \
  -overlay "$work/overlay" -o "$work/test" "$package"
cp boot.s "$work"
cd "$work"

nm test >symbols
address() { awk -v name="$1" '$3 == name { print "0x" $1 }' symbols; }
objcopy -O binary -R '.note*' test memory
as --64 -o boot.o boot.s
ld -m elf_x86_64 -Ttext 0x7C00 -e 0x7C00 --oformat binary -o disk boot.o \
  --defsym "SECTORS=$(($(wc -c <memory) / 512 + 1))" \
  --defsym "go_text=$(address runtime.text)" \
  --defsym "go_init=$(address "$package.init")" \
  --defsym "go_find_mismatch=$(address "$package.Kind.findMismatch")" \
  --defsym "go_mallocgc=$(address runtime.mallocgc)"
cat memory >>disk
truncate -s $((80 * 16 * 63 * 512)) disk

cat >bochsrc <<END
cpu: model=tigerlake, reset_on_triple_fault=0
megs: 256
romimage: file=/usr/share/bochs/BIOS-bochs-latest, options=fastboot
vgaromimage: file=/usr/share/bochs/VGABIOS-lgpl-latest
ata0-master: type=disk, path=disk, cylinders=80, heads=16, spt=63
boot: disk
display_library: term
speaker: enabled=0
sound: driver=dummy
port_e9_hack: enabled=1
panic: action=fatal
log: log
END
# Debian's build starts in a debugger, and its status is 1 after any shutdown.
printf 'continue\nquit\n' >commands
TERM=vt100 timeout 300 bochs -q -f bochsrc -rc commands </dev/null >output 2>&1 || true

if ! grep -aq '^differs: none' output; then
  grep -a '^differs: ' output >&2 || tail -n 40 log output >&2
  exit 1
fi
echo "ok: the AVX-512 kernels agree with their generic implementations"
