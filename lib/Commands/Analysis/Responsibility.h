// Whether a fault that is met inside one of the user's packages is the package's or its caller's.
#pragma once

#include "Findings.h"

namespace kernlens {

/// Says whose it is, and moves one that the caller's argument causes to the call. `kernel` is null
/// for a fault of the host's code. The probe is paused at the launch.
void assignResponsibility(Fault &fault, const KernelFacts *kernel, Findings &findings,
                          Script &script);

/// Whether a test is running that is meant to fail as this fault would make it. `onGpu` is for the
/// fault of a kernel on a GPU, which is none of the exceptions of the host's own checks.
bool isExpected(const Fault &fault, Findings &findings, bool onGpu);

/// Makes a note of an error that is expected.
void excuseIfExpected(Fault &fault, Findings &findings, bool onGpu = false);

} // namespace kernlens
