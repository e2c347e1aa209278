# A boot sector that calls kernel.Kind.findMismatch, in the Go test binary that
# follows it on the disk, with no operating system and no Go runtime. run.sh
# defines SECTORS, the binary's length, and the addresses that start with go_.

	.set AVX512, 2             # the kernel.Kind
	.set SEEDS, 152            # every pairing of 8 table sizes and 19 lengths
	.set PAGES, 0x1000         # three page tables
	.set G, 0x5000             # a zeroed goroutine, whose stack never has to grow
	.set STACK, 0x300000
	.set HEAP, 0x2000000

	.code16
	cli
	xor   %ax, %ax
	mov   %ax, %ds
	mov   $2, %al              # the A20 line
	out   %al, $0x92

	# Map the first gigabyte to itself, in pages of 2 MB.
	movl  $PAGES+0x1003, PAGES
	movl  $PAGES+0x2003, PAGES+0x1000
	mov   $PAGES+0x2000, %di
	mov   $0x83, %eax
1:	mov   %eax, (%di)
	add   $0x200000, %eax
	add   $8, %di
	cmp   $PAGES+0x3000, %di
	jne   1b
	mov   $PAGES, %eax
	mov   %eax, %cr3

	mov   $0x40620, %eax       # OSXSAVE, OSXMMEXCPT, OSFXSR, PAE
	mov   %eax, %cr4
	mov   $0xC0000080, %ecx    # EFER
	rdmsr
	or    $0x100, %eax         # long mode
	wrmsr
	lgdt  gdt
	mov   $0x80000013, %eax    # paging, FPU, protection
	mov   %eax, %cr0
	ljmp  $8, $long_mode

	.code64
long_mode:
	mov   $STACK, %esp
	xor   %ecx, %ecx
	xor   %edx, %edx
	mov   $0xE7, %eax          # x87, SSE, AVX and AVX-512 state
	xsetbv

	# Read the binary from the first ATA disk.
	mov   $read, %esi
	mov   $0x100, %edx
1:	lodsw
	mov   %ah, %dl
	out   %al, %dx
	cmp   $0xF7, %dl
	jne   1b
	mov   $go_text, %edi
	mov   $SECTORS, %ebx
1:	mov   $0xF7, %dl           # status
	in    %dx, %al
	and   $0x88, %al
	cmp   $0x08, %al           # not busy, and data waits
	jne   1b
	mov   $0xF0, %dl           # data
	mov   $256, %ecx
	rep insw
	dec   %ebx
	jnz   1b

	# Go keeps the goroutine in R14 and at FS:-8, and zero in X15.
	mov   $G, %r14d
	mov   %r14, G-8
	mov   $0xC0000100, %ecx    # the base of FS
	mov   $G, %eax
	xor   %edx, %edx
	wrmsr
	pxor  %xmm15, %xmm15

	# Replace runtime.mallocgc with a bump allocator.
	mov   $allocate, %esi
	mov   $go_mallocgc, %edi
	mov   $allocate_end-allocate, %ecx
	rep movsb

	call  go_init
1:	mov   $AVX512, %eax
	mov   seed, %ebx
	mov   %ebx, %ecx
	shr   $3, %ecx
	inc   %ecx                 # blocks
	call  go_find_mismatch
	mov   %rax, %rsi           # the name of a kernel that differs
	mov   %rbx, %rcx
	test  %rcx, %rcx
	jnz   report
	incl  seed
	cmpl  $SEEDS, seed
	jne   1b
	mov   $none, %esi
	mov   $4, %ecx

report:
	mov   $0xE9, %dx           # Bochs prints what is written here
	push  %rsi
	push  %rcx
	mov   $heading, %esi
	mov   $none-heading, %ecx
	rep outsb
	pop   %rcx
	pop   %rsi
	rep outsb
	mov   $'\n', %al
	out   %al, %dx
	mov   $0x8900, %dx         # and ends when "Shutdown" is written here
	mov   $shutdown, %esi
	mov   $8, %ecx
	rep outsb
	hlt

# allocate takes a size in RAX and returns memory that was never used.
allocate:
	add   $7, %rax
	and   $-8, %rax
	xadd  %rax, heap
	ret
allocate_end:

# READ SECTORS EXT of up to 65,536 sectors from sector 1, as a value and the low
# byte of its port. Each register takes its high byte first.
read:	.word 0xF640, 0xF200, 0xF300, 0xF400, 0xF500, 0xF200, 0xF301, 0xF400, 0xF500, 0xF724

heap:	.quad HEAP
seed:	.long 0
heading: .ascii "\ndiffers: "
none:	.ascii "none"
shutdown: .ascii "Shutdown"

gdt:	.word 15                   # its own pointer takes the unused first entry
	.long gdt
	.word 0
	.quad 0x00209A0000000000   # 64-bit code

	.org  510
	.word 0xAA55
