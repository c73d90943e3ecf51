#include "Commands.h"
#include "Output.h"
#include "kernlens/Explain/Explain.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/Process.h>

namespace kernlens::cli {

Command addExplain(CLI::App &app) {
  struct Options {
    std::vector<std::string> logs;
    OutputOptions output;
  };
  const auto options = std::make_shared<Options>();
  CLI::App *parser = app.add_subcommand("explain", "Diagnose a pasted error log, with no Julia");
  parser->add_option("log", options->logs, "Logs to read; none, or -, for standard input")
      ->type_name("FILE");
  options->output.addTo(*parser);
  parser->footer("Examples:\n"
                 "  kernlens explain error.log\n"
                 "  julia train.jl 2>&1 | kernlens explain");
  return {parser, [options] {
            if (options->logs.empty()) {
              options->logs = {"-"};
              if (llvm::sys::Process::StandardInIsUserInput())
                printNotice("paste the log, then press Ctrl-D");
            }
            Report report;
            for (const std::string &log : options->logs)
              report.append(explainLog(log));
            return options->output.print(report);
          }};
}

} // namespace kernlens::cli
