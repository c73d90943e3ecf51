#include "Fuzz.h"
#include "kernlens/Doctor/PythonHost.h"

void fuzz(std::string_view bytes) {
  using namespace kernlens;
  // Every module that it imports, and every file that it includes, has the host's own text.
  const SourceFile host("host.py", std::string(bytes)), other("other.py", std::string(bytes));
  const HostSurroundings around{[](const std::string &) { return std::nullopt; },
                                [&](const std::string &) { return &other; }};
  for (const Diagnostic &found : checkPythonHost(host, around))
    expect(found.location && found.location->line <= host.lineCount());
}
