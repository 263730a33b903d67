// Passes that go wrong in the ways that passes under development do.

#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

#include <cassert>
#include <vector>

using namespace llvm;

namespace {

// Moves each multiplication to just before its only user, and forgets the records.
struct LateMultiply : PassInfoMixin<LateMultiply> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    std::vector<Instruction *> found;
    for (Instruction &instruction : instructions(function))
      if (instruction.getOpcode() == Instruction::Mul && instruction.hasOneUse())
        found.push_back(&instruction);
    for (Instruction *multiply : found)
      multiply->moveBefore(multiply->user_back()->getIterator());
    errs() << "moved " << found.size() << "\n";
    return PreservedAnalyses::none();
  }
};

struct Asserting : PassInfoMixin<Asserting> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    assert(function.empty() && "expected no blocks");
    return PreservedAnalyses::all();
  }
};

struct Spinning : PassInfoMixin<Spinning> {
  PreservedAnalyses run(Function &, FunctionAnalysisManager &) {
    for (volatile bool forever = true; forever;) {
    }
    return PreservedAnalyses::all();
  }
};

// Holds 512 MiB until it is stopped.
struct Greedy : PassInfoMixin<Greedy> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    std::string hoard(512 << 20, 'x');
    return Spinning().run(function, analyses);
  }
};

bool addPass(StringRef name, FunctionPassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
  if (name == "late-multiply")
    passes.addPass(LateMultiply());
  else if (name == "asserting")
    passes.addPass(Asserting());
  else if (name == "spinning")
    passes.addPass(Spinning());
  else if (name == "greedy")
    passes.addPass(Greedy());
  else
    return false;
  return true;
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "faulty", "1",
          [](PassBuilder &builder) { builder.registerPipelineParsingCallback(addPass); }};
}
