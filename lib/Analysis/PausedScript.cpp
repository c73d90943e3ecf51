#include "PausedScript.h"

#include "kernlens/Probe/Decode.h"

#include <nlohmann/json.hpp>

namespace kernlens {

const std::vector<Frame> &PausedScript::stack() {
  if (!knownStack)
    knownStack =
        decodeStack(*(wholeStack ? probe.ask({"stack", "all"}) : probe.ask({"stack"})).body);
  return *knownStack;
}

const std::vector<Variable> &PausedScript::variables() {
  if (!knownVariables)
    knownVariables = decodeVariables(*probe.ask({"variables"}).body);
  return *knownVariables;
}

NameFacts PausedScript::lookUp(const std::string &module, const std::string &name) {
  const ProbeMessage answer = probe.ask({"name", module, name});
  return {answer.body->at("visible"), answer.body->at("providers"), answer.body->at("unsupported")};
}

JuliaType PausedScript::globalType(const std::string &module, const std::string &name) {
  return decodeType(*probe.ask({"global", module, name}).body);
}

std::string PausedScript::sourceLine(const Location &location) {
  const SourceFile *file = sources.find(location.file);
  return file ? std::string(file->line(location.line)) : "";
}

} // namespace kernlens
