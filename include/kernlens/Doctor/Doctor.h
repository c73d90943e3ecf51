// Checks what surrounds a kernel: Julia, its project, the driver, and the program that hosts them.
#pragma once

#include "kernlens/Doctor/Snapshot.h"
#include "kernlens/Model/Report.h"

namespace kernlens {

struct DoctorOptions {
  /// As in CheckOptions.
  std::string julia, project;
  std::vector<std::string> juliaFlags;
};

/// One thing that was looked at, and what was seen.
struct Observation {
  std::string subject, detail;
  bool ok = true;
};

struct Examination {
  std::vector<Observation> observations;
  /// Only from compareFiles.
  std::vector<Difference> differences;
  Report report;
};

/// Examines this machine, and a Julia that is started for the purpose.
Examination examineMachine(const DoctorOptions &options);

/// Examines a Python host, or a snapshot. A file that is neither is a stopped input.
Examination examineFile(const std::string &path);

/// The differences between two snapshots, and a diagnostic for each fault that only one has.
/// Throws Error if either cannot be read.
Examination compareFiles(const std::string &first, const std::string &second);

/// Starts Julia and returns the text of its snapshot. Throws Error if that fails.
std::string takeSnapshot(const DoctorOptions &options);

} // namespace kernlens
