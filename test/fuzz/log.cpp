#include "Fuzz.h"
#include "kernlens/Explain/Explain.h"
#include "kernlens/Model/Rules.h"

void fuzz(std::string_view bytes) {
  const kernlens::Report report = kernlens::explainText(bytes, "log");
  // A log is never clean: it has a GPU error, or nothing could be said about it.
  expect(report.exitCode() != 0);
  for (const kernlens::Diagnostic &found : report.diagnostics) {
    expect(kernlens::findRule(found.rule) != nullptr && !found.message.empty());
    for (const int kernel : found.kernels)
      expect(static_cast<std::size_t>(kernel) < report.kernels.size());
  }
}
