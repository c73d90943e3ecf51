// Which of the source's kernels a run judged, and whether what it left out could hide another.
#pragma once

#include "Doubt.h"
#include "MacroKernels.h"

namespace kernlens {

class Coverage {
public:
  explicit Coverage(Findings &findings) : findings(findings) {}

  /// `functions` are the definitions of the user's methods that the kernel runs.
  void noteJudged(const KernelFacts &kernel, const std::vector<Location> &functions,
                  const std::optional<MacroUse> &macro);

  /// Whether more iterations of `loops` could come to a kernel or a launch that has not been seen.
  bool mayLieIn(const syntax::Nodes &loops);
  /// Warns of the kernels that were never judged, and stops if `omissions` could be why.
  void report(const Omissions &omissions, bool judgesCpuKernels);
  /// Counts the kernels under a package's `src` and `ext`, and warns of those that were not judged.
  void reportPackage(const Package &package, bool judgesCpuKernels);

private:
  struct Statements {
    syntax::Nodes entered, waiting;
  };

  /// Those that may launch. One that only repeats another which was entered is not waiting.
  Statements launchingStatements();
  std::vector<SourceKernel> unreached(const Statements &statements);
  bool wasJudged(const syntax::Node &function) const;
  /// Returns the kernel's place.
  Location warnOf(const SourceKernel &kernel);
  void stopForHiddenLaunch(const Omissions &omissions, const syntax::Nodes &waiting);

  Findings &findings;
  std::set<std::string> judgedNames;
  std::set<Location> judgedFunctions, judgedMacroCalls;
};

} // namespace kernlens
