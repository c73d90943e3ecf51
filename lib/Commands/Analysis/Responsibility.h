// Whether a fault that is met inside one of the user's packages is the package's or its caller's.
#pragma once

#include "Findings.h"

namespace kernlens {

/// Says whose it is, and moves one that the caller's argument causes to the call. `kernel` is null
/// for a fault of the host's code. The probe is paused at the launch.
void assignResponsibility(Fault &fault, const KernelFacts *kernel, Findings &findings,
                          Script &script);

/// Makes a note of an error in a test that is meant to fail.
void excuseIfExpected(Fault &fault, Findings &findings);

} // namespace kernlens
