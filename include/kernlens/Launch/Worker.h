#pragma once

namespace kernlens {

/// If a Launcher started this process, runs its kernels until it is done, and returns true.
bool serveIfWorker(int argc, char **argv);

} // namespace kernlens
