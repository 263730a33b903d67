// Passes that go wrong in the ways that passes under development do.

#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Dominators.h"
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

// The pattern that the passes below trip over: a signed division of a phi.
Instruction *dividedPhi(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (instruction.getOpcode() == Instruction::SDiv && isa<PHINode>(instruction.getOperand(0)))
      return &instruction;
  return nullptr;
}

// Also runs in `default<O2>`. Its other assertion is there for a reduction to slip into.
struct FragileDivision : PassInfoMixin<FragileDivision> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    assert(!dividedPhi(function) && "cannot divide a phi");
    for (Instruction &instruction : instructions(function))
      assert(!(function.getName() == "f" && instruction.getOpcode() == Instruction::SDiv));
    return PreservedAnalyses::all();
  }
};

struct Stalling : PassInfoMixin<Stalling> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    return dividedPhi(function) ? Spinning().run(function, analyses) : PreservedAnalyses::all();
  }
};

struct Breaking : PassInfoMixin<Breaking> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    errs() << "at " << function.getName();
    if (Instruction *division = dividedPhi(function))
      division->moveBefore(function.front().begin());
    return PreservedAnalyses::none();
  }
};

// Crashes only if an earlier pass has left an analysis behind.
struct Trusting : PassInfoMixin<Trusting> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    assert(!(dividedPhi(function) && analyses.getCachedResult<DominatorTreeAnalysis>(function)));
    return PreservedAnalyses::all();
  }
};

struct Trapping : PassInfoMixin<Trapping> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    for (Function &function : module)
      if (dividedPhi(function))
        __builtin_trap();
    return PreservedAnalyses::all();
  }
};

bool addModulePass(StringRef name, ModulePassManager &passes,
                   ArrayRef<PassBuilder::PipelineElement>) {
  if (name == "trapping")
    passes.addPass(Trapping());
  return name == "trapping";
}

bool addPass(StringRef name, FunctionPassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
  if (name == "late-multiply")
    passes.addPass(LateMultiply());
  else if (name == "asserting")
    passes.addPass(Asserting());
  else if (name == "spinning")
    passes.addPass(Spinning());
  else if (name == "greedy")
    passes.addPass(Greedy());
  else if (name == "fragile-division")
    passes.addPass(FragileDivision());
  else if (name == "stalling")
    passes.addPass(Stalling());
  else if (name == "breaking")
    passes.addPass(Breaking());
  else if (name == "trusting")
    passes.addPass(Trusting());
  else
    return false;
  return true;
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "faulty", "1", [](PassBuilder &builder) {
            builder.registerPipelineParsingCallback(addPass);
            builder.registerPipelineParsingCallback(addModulePass);
            builder.registerScalarOptimizerLateEPCallback(
                [](FunctionPassManager &passes, OptimizationLevel level) {
                  if (level == OptimizationLevel::O2)
                    passes.addPass(FragileDivision());
                });
          }};
}
