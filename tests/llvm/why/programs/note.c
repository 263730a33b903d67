/* The callee of the other programs. Like any callee it may overwrite the caller-saved registers, and it
   does so before the debugger looks. */
volatile long sink;

__attribute__((noinline)) void look(void) { __asm__ volatile(""); }

void note(long value) {
  sink = value;
  __asm__ volatile("movabs $0x5a5a5a5a5a5a5a5a, %%rax\n"
                   ".irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7\n"
                   "movq %%rax, %%\\r\n"
                   ".endr"
                   :
                   :
                   : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3",
                     "xmm4", "xmm5", "xmm6", "xmm7");
  look();
}
