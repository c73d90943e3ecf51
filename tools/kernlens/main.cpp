#include "Commands.h"
#include "kernlens/Support/Installation.h"
#include "kernlens/Support/Text.h"

#include <CLI/CLI.hpp>
#include <iostream>

using namespace kernlens;

int main(int argc, char **argv) {
  CLI::App app("Tells why a GPU kernel does not compile, where, and what to change.", "kernlens");
  app.set_version_flag("--version", "kernlens " + std::string(version()));
  app.require_subcommand(1);
  const std::vector<cli::Command> commands = {
      // One row per subcommand, in the order of --help.
  };
  try {
    app.parse(argc, argv);
    for (const cli::Command &command : commands)
      if (command.parser->parsed())
        return command.run();
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception &error) {
    std::cerr << "kernlens: " << printable(error.what()) << '\n';
  }
  return 2;
}
