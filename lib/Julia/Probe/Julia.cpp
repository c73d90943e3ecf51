#include "kernlens/Probe/Julia.h"

#include "Julia/Runtimes/Runtimes.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Installation.h"
#include "kernlens/Support/Process.h"
#include "kernlens/Support/Text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

namespace kernlens {
namespace {

/// The program behind one of juliaup's channels, such as "+lts".
std::string juliaOfChannel(const std::string &channel) {
  Process launcher({.command = {findJulia("julia").path, channel, "--startup-file=no", "-e",
                                "print('\\n', joinpath(Sys.BINDIR, Base.julia_exename()))"}});
  if (!launcher.wait(Deadline::in(60)) || !launcher.succeeded())
    throw Error("`julia " + channel + "` does not start; `juliaup add " + channel.substr(1) +
                "` installs it");
  return launcher.output().substr(launcher.output().rfind('\n') + 1);
}

} // namespace

Julia findJulia(const std::string &requested) {
  std::string name =
      requested.empty() ? environmentVariable("KERNLENS_JULIA").value_or("") : requested;
  if (name.starts_with('+'))
    name = juliaOfChannel(name);
  const auto found = llvm::sys::findProgramByName(name.empty() ? "julia" : name);
  if (!found || !llvm::sys::fs::can_execute(*found))
    throw Error((name.empty() ? "there is no `julia` on PATH" : "there is no Julia at " + name) +
                "; install Julia " + testedJulias("or") + ", or name one with --julia PATH");
  const std::string path = std::filesystem::absolute(*found);

  Process banner({.command = {path, "--version"}});
  const bool ended = banner.wait(Deadline::in(60));
  constexpr std::string_view prefix = "julia version ";
  const std::size_t start = banner.output().find(prefix);
  if (!ended || !banner.succeeded() || start == std::string::npos)
    throw Error(path + " does not work as Julia: `--version` " + banner.ending() +
                (start == std::string::npos ? " and printed no version" : ""));
  const std::string_view rest = std::string_view(banner.output()).substr(start + prefix.size());
  return {path, std::string(rest.substr(0, rest.find_first_of(" /\r\n")))};
}

} // namespace kernlens
