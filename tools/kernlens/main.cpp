#include "Commands.h"
#include "Output.h"
#include "kernlens/Report/Style.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Installation.h"

#include <CLI/CLI.hpp>
#include <iostream>
#include <span>

using namespace kernlens;

namespace {

std::vector<cli::Command> addCommands([[maybe_unused]] CLI::App &app) {
  return {
      // One row per subcommand, in the order of --help.
  };
}

/// The format that the arguments ask for, even if they do not parse.
Format requestedFormat(std::span<char *> arguments) {
  constexpr std::string_view joinedForm = "--format=";
  Format format = Format::Text;
  for (std::string_view previous; const std::string_view argument : arguments) {
    if (previous == "--format")
      format = cli::formatNamed(argument).value_or(format);
    else if (argument.starts_with(joinedForm))
      format = cli::formatNamed(argument.substr(joinedForm.size())).value_or(format);
    previous = argument;
  }
  return format;
}

/// Tells a person, and also a program that waits for a report, why there is no result.
int fail(const Stop &stop, Format format) {
  const std::string place = stop.location ? locationText(*stop.location) + ": " : "";
  cli::printNotice(place + stop.message);
  if (format != Format::Text && format != Format::Short)
    cli::printOut(
        render(Report::stopped(stop.location ? stop.location->file : "", stop), {format}));
  return 2;
}

int run(std::span<char *> arguments) {
  CLI::App app("Tells why a GPU kernel does not compile, where, and what to change.", "kernlens");
  app.set_version_flag("--version", "kernlens " + std::string(version()));
  app.require_subcommand(0, 1);
  const std::vector<cli::Command> commands = addCommands(app);
  const Format format = requestedFormat(arguments);
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
    for (const cli::Command &command : commands)
      if (command.parser->parsed())
        return command.run();
    std::cerr << app.help();
    return 2;
  } catch (const CLI::Success &request) {
    return app.exit(request);
  } catch (const CLI::ParseError &error) {
    return fail({std::string(error.what()) + " (see --help)"}, format);
  } catch (const Error &error) {
    return fail({error.what(), error.location}, format);
  } catch (const std::exception &error) {
    return fail({error.what()}, format);
  }
}

} // namespace

int main(int argc, char **argv) {
  cli::surviveClosedPipes();
  return cli::finishOutput(run({argv, static_cast<std::size_t>(argc)}));
}
