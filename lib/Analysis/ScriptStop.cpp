#include "ScriptStop.h"

#include "kernlens/Probe/Decode.h"
#include "kernlens/Support/Text.h"

#include <nlohmann/json.hpp>

namespace kernlens {

Stop describeStop(const nlohmann::json &stop) {
  const std::string kind = stop.at("kind"), message = shortened(stop.value("message", ""), 400);
  std::optional<Location> location = decodeLocation(stop);
  if (kind == "unsupported")
    return unsupportedStop(message, std::move(location));
  if (kind == "syntax")
    return {"syntax error: " + message, location};
  if (kind == "exit")
    return {"the script called `exit`, so the rest of it was not checked", location};
  if (kind == "stdin")
    return {"the script reads standard input, which a checked script does not have", location};
  if (kind == "refusal")
    return {"this statement was abandoned: " + message, location};
  return {"the script threw " + message, location};
}

Stop unsupportedStop(const std::string &feature, std::optional<Location> location) {
  return {"kernlens's built-in runtime lacks " + feature +
              "; check with your own CUDA.jl by --runtime project",
          std::move(location)};
}

} // namespace kernlens
