// LLVM's own reader, verifier and printer, for a release that comes without `opt`.
//
//   oracle < IN > OUT      prints the module, or says why not and exits with 1
//
// The library comes without headers too, so its C API is declared here.
#include <stdio.h>
#include <stdlib.h>

void *LLVMContextCreate(void);
int LLVMCreateMemoryBufferWithSTDIN(void **buffer, char **message);
int LLVMParseIRInContext(void *context, void *buffer, void **module, char **message);
int LLVMVerifyModule(void *module, int action, char **message);
char *LLVMPrintModuleToString(void *module);

enum { RETURN_STATUS = 2 };

int main(void) {
  void *buffer, *module;
  char *message;
  if (LLVMCreateMemoryBufferWithSTDIN(&buffer, &message) ||
      LLVMParseIRInContext(LLVMContextCreate(), buffer, &module, &message) ||
      LLVMVerifyModule(module, RETURN_STATUS, &message)) {
    fputs(message, stderr);
    return EXIT_FAILURE;
  }
  fputs(LLVMPrintModuleToString(module), stdout);
  return EXIT_SUCCESS;
}
