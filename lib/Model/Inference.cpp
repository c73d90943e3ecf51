#include "kernlens/Model/Inference.h"

namespace kernlens {

Frame InferenceFrame::at(int line) const {
  std::vector<std::string> arguments;
  for (int index = 1; index < argumentCount; ++index)
    if (variables[index].name != "__ctx__") // KernelAbstractions' hidden argument
      arguments.push_back(variables[index].name + "::" + variables[index].type.text);
  return {method.name, method.location.file, line, method.user, std::move(arguments), returns.text};
}

const InferenceFrame &Inference::frame(int id) {
  auto known = frames.find(id);
  if (known == frames.end())
    known = frames.emplace(id, fetch(id)).first;
  return known->second;
}

} // namespace kernlens
