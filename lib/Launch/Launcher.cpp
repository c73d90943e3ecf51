#include "kernlens/Launch/Launcher.h"

#include "Protocol.h"
#include "kernlens/Support/Installation.h"
#include "kernlens/Support/Process.h"
#include "kernlens/Support/Text.h"

#include <format>

namespace kernlens {
namespace {

/// For everything but the kernel itself: starting the driver, compiling and copying.
constexpr double overheadSeconds = 600;

/// Nothing if the time ran out. Throws Error if the worker has died.
std::optional<std::string> receive(Process &worker, double seconds) {
  const Deadline deadline = Deadline::in(seconds);
  std::string bytes;
  Process::Wait wait = worker.read(bytes, sizeof(std::size_t), deadline);
  if (wait == Process::Wait::Ready)
    wait = worker.read(bytes, fromRawBytes<std::size_t>(bytes), deadline);
  if (wait == Process::Wait::Closed) {
    worker.wait(Deadline::in(5));
    const std::string_view said = trimmed(worker.output());
    throw Error("the process that compiles and runs kernels " + worker.ending() +
                (said.empty() ? "" : ": ") + shortened(said.substr(0, said.find('\n')), 300));
  }
  return wait == Process::Wait::Ready ? std::optional(std::move(bytes)) : std::nullopt;
}

std::string receivePromptly(Process &worker) {
  if (auto bytes = receive(worker, overheadSeconds))
    return std::move(*bytes);
  throw Error(std::format("the driver gave no answer in {} s", overheadSeconds));
}

} // namespace

Launcher::Launcher(int device, double deadline) : device(device), deadline(deadline) {}

Launcher::~Launcher() = default;

void Launcher::converse(const Bundle &bundle, Execution &execution) {
  const std::string request = serializeBundle(bundle);
  if (!worker)
    worker = std::make_unique<Process>(ProcessOptions{
        .command = {executablePath(), std::string(workerCommand), std::to_string(device)}});
  // A failed write shows when the answer is read.
  if (worker->write(rawBytes(request.size())))
    worker->write(request);

  auto progress = fromRawBytes<Progress>(receivePromptly(*worker));
  execution.usage = progress.usage;
  if (!progress.ending) {
    // The worker says at once that the kernel has ended, and only then copies the results.
    if (!receive(*worker, deadline)) {
      execution.ending = Execution::Ending::TimedOut;
      execution.message =
          std::format("the kernel was still running after {} s (see --deadline)", deadline);
      return;
    }
    progress = fromRawBytes<Progress>(receivePromptly(*worker));
  }
  execution.message = receivePromptly(*worker);
  execution.output = receivePromptly(*worker);
  if (progress.ending == Execution::Ending::Finished)
    while (execution.buffers.size() < bundle.buffers.size())
      execution.buffers.push_back(receivePromptly(*worker));
  execution.ending = progress.ending.value_or(Execution::Ending::Failed);
  execution.milliseconds = progress.milliseconds;
  execution.thrown = progress.thrown;
  execution.strayWrite = progress.strayWrite;
}

Execution Launcher::run(const Bundle &bundle) {
  Execution execution;
  try {
    converse(bundle, execution);
  } catch (const Error &error) {
    execution.message = error.what();
  }
  if (execution.ending != Execution::Ending::Finished)
    worker.reset();
  return execution;
}

} // namespace kernlens
