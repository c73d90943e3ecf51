// The rules. Each has a file under Rules/, and a row in a table of Explain.cpp or Signature.cpp
// that says when it is tried. A rule returns nothing unless the site is its kind of fault.
#pragma once

#include "Site.h"
#include "kernlens/Support/Text.h"

namespace kernlens::rules {

using Verdict = std::optional<Fault>;

Verdict abstractField(const Site &site);
Verdict allocation(const Site &site);
Verdict allocationInLibrary(const Site &site);
Verdict alwaysThrows(const Site &site);
Verdict bignum(const Site &site);
Verdict boxedCapture(const Site &site);
Verdict capturedType(const Site &site);
Verdict dynamicSplat(const Site &site);
Verdict generatorError(const Site &site);
Verdict hostCall(const Site &site);
Verdict hostLinearAlgebra(const Site &site);
Verdict libraryErrorPath(const Site &site);
Verdict missingField(const Site &site);
Verdict noMethod(const Site &site);
Verdict nonconstGlobal(const Site &site);
Verdict recursionLimit(const Site &site);
Verdict runtimeTupleIndex(const Site &site);
Verdict runtimeTypeParameter(const Site &site);
Verdict sharedMemorySize(const Site &site);
Verdict stringOrIo(const Site &site);
Verdict stringOrIoInLibrary(const Site &site);
Verdict tooManyMethods(const Site &site);
Verdict tryCatch(const Site &site);
Verdict undefinedName(const Site &site);
Verdict unstableType(const Site &site);
/// `cause` is what the other rules made of the site.
Verdict foreignMethod(const Site &site, const Verdict &cause);

Verdict abstractFieldArgument(const BadArgument &argument);
Verdict boxedCaptureArgument(const BadArgument &argument);
Verdict capturedTypeArgument(const BadArgument &argument);
Verdict hostArrayArgument(const BadArgument &argument);
Verdict missingAdapt(const BadArgument &argument);
Verdict nonisbitsArgument(const BadArgument &argument);

Verdict generatedKernel(const Investigation &kernel);
Verdict noKernelMethod(const Investigation &kernel);
Verdict returnsValue(const Investigation &kernel);

/// The global that a site reads, if its binding is as given.
const Operand *globalRead(const Site &site, Operand::Binding binding);

/// ", inside `f`" where the site lies beneath the user's call of `f`, and otherwise nothing.
std::string insideCall(const Site &site);

/// One line for each method, with its module where that tells them apart.
std::string methodList(const std::vector<JuliaMethod> &methods);

} // namespace kernlens::rules
