// The instructions that are invalid or harmful, found function by function.
#pragma once

#include "CallGraph.h"

#include "kernlens/Input/JuliaAbi.h"
#include "kernlens/Lower/LoadedModule.h"

namespace kernlens::check {

struct Site {
  const llvm::Instruction *at = nullptr;
  /// It has no trace yet.
  Symptom symptom;
  /// The address of the global, object or function concerned, which tells apart those of unknown
  /// name; 0 if there is none.
  std::uint64_t address = 0;
  /// The first of the sites that are one fault although no unknown type links them.
  const llvm::Instruction *leader = nullptr;
  /// Book-keeping that Julia adds to a function because of another site there.
  bool incidental = false;
  /// GPUCompiler accepts it, so it counts only where it would break a run without exceptions.
  bool harmlessOnErrorPath = false;
};

struct HazardSite {
  const llvm::Instruction *at = nullptr;
  Hazard::Kind kind = Hazard::Kind::HeapAllocation;
  std::string subject;
};

// Sites.cpp

/// The invalid instructions of each function of the graph.
std::vector<std::vector<Site>> findSites(const LoadedModule &loaded, const CallGraph &graph);

// Stubs.cpp

/// The `ccall`s that make a module invalid although its kernel no longer makes them.
std::vector<Symptom> checkUncalledStubs(const LoadedModule &loaded, const IrInput &input);

// Hazards.cpp

/// The harmful instructions of each function of the graph, error paths included.
std::vector<std::vector<HazardSite>> findHazards(const CallGraph &graph, const IrFacts &facts);

// Signature.cpp

/// What is wrong with a kernel's parameters and result, as far as IR tells.
std::vector<Symptom> checkSignature(const LoadedModule &loaded, const llvm::Function &kernel,
                                    std::string_view arch);
/// The symptom of a script's kernel that declares more shared memory than its target has. On PTX
/// that is a fault of the launch.
std::optional<Symptom> checkSharedMemory(const LoadedModule &loaded, const llvm::Function &kernel);

// DumpNames.cpp

/// Adds to the facts the names that a dump's typed code gives to the addresses in its kernel.
void learnNames(LoadedModule &loaded, const CallGraph &graph, std::string_view typedCode);

} // namespace kernlens::check
