// How options are described, in --help, the man page and completions.
#pragma once

#include <CLI/CLI.hpp>

namespace kernlens::cli {

/// What stands for an option's value: "FILE" or "{text,json}"; empty for a flag.
inline std::string valueName(const CLI::Option &option) {
  // CLI11 gives a set of choices only as part of the type's name: "TEXT:{text,json}".
  const std::string type = option.get_type_name();
  const std::size_t choices = type.find('{');
  if (option.get_items_expected_max() == 0)
    return "";
  return choices != std::string::npos ? type.substr(choices) : type.substr(0, type.find(':'));
}

inline std::string describedWithDefault(const CLI::Option &option) {
  const std::string value = option.get_default_str();
  return option.get_description() + (value.empty() ? "" : " (default: " + value + ")");
}

/// Leaves out CLI11's notes on validators and exclusions, and keeps examples as they are written.
class HelpFormatter : public CLI::Formatter {
public:
  HelpFormatter() { enable_footer_formatting(false); }

  std::string make_option_opts(const CLI::Option *option) const override {
    return option->get_positional() ? "" : " " + valueName(*option);
  }
  std::string make_option_desc(const CLI::Option *option) const override {
    return describedWithDefault(*option);
  }
};

} // namespace kernlens::cli
