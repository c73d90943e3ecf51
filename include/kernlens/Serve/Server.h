// The language server, for LSP 3.17. docs/editors.md describes what it does.
#pragma once

#include "kernlens/Lint/Lint.h"

namespace kernlens {

/// The earliest event that runs a script. Saving always does.
enum class CheckOn { Save, Open, Change };

const std::map<std::string, CheckOn> &checkOnNames();

struct ServerOptions {
  /// Waits for more bytes from the client; none at the end of its stream.
  std::function<std::string()> receive;
  std::function<void(std::string_view bytes)> send;
  /// The settings that govern a file. It may throw Error.
  std::function<Settings(const std::string &file)> settingsFor;
  CheckOn checkOn = CheckOn::Save;
};

/// Serves one client until it leaves, and gives the exit code that the protocol prescribes. Throws
/// Error if the stream cannot be split into messages.
int serve(const ServerOptions &options);

} // namespace kernlens
