// Exception handlers need the host's stack unwinding.
#include "Rules.h"

namespace kernlens::rules {

Verdict tryCatch(const Site &site) {
  const auto handlesExceptions = [](const std::string &callee) {
    return contains(callee, "excstack") || contains(callee, "_handler") ||
           contains(callee, "setjmp") || contains(callee, "rethrow") ||
           contains(callee, "current_exception");
  };
  if (!(site.symptom && handlesExceptions(site.symptom->callee)) &&
      site.last().callee != "the_exception")
    return std::nullopt;
  // The handler that was entered last before this point, in the innermost frame that has one.
  for (std::size_t index = site.path.size(); index-- > 0;) {
    const Step step = site.path[index];
    const std::vector<Statement> &statements = site.kernel->frame(step).statements;
    Site handler = site.upTo(index);
    bool found = false;
    for (int at = 0; at < std::ssize(statements); ++at)
      if (statements[at].kind == Statement::Kind::Try && (!found || at <= step.statement)) {
        handler.path.back().statement = at;
        found = true;
      }
    if (!found)
      continue;
    Fault fault = handler.fault("try-catch",
                                "`try` needs exception handling, which the GPU does not have" +
                                    insideCall(handler),
                                {Anchor::Kind::Try});
    fault.key = "try-catch:" + placeText(handler.caller().method.location);
    fault.advice =
        "test the condition with `if` beforehand; an exception on the GPU always ends the kernel";
    return fault;
  }
  return std::nullopt;
}

} // namespace kernlens::rules
