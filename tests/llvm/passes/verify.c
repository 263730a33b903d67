/* Verifies many modules in one process, since starting `opt` costs more than a small module does.
   Modules come on standard input, each ended by a zero byte. For each, prints 1 if LLVM objects. */
#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  /* Otherwise the parser verifies, drops bad debug info, and aborts on bad code. */
  const char *options[] = {"verify", "-disable-auto-upgrade-debug-info"};
  LLVMParseCommandLineOptions(2, options, "");
  char *text = NULL;
  size_t capacity = 0;
  while (getdelim(&text, &capacity, 0, stdin) > 0) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "", 1);
    LLVMModuleRef module;
    char *message;
    int objects = LLVMParseIRInContext(context, buffer, &module, &message) ||
                  LLVMVerifyModule(module, LLVMReturnStatusAction, NULL);
    putchar('0' + objects);
    LLVMContextDispose(context);
  }
  return 0;
}
