#include "kernlens/Check/Isolation.h"

#include "Archive.h"

#include "kernlens/Model/UserCode.h"
#include "kernlens/Support/Error.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <fcntl.h>
#include <format>
#include <fstream>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace kernlens {
namespace {

using check::packed;
using check::unpacked;

/// A module takes about 10 times the size of its text in memory, and 40 times that of its bitcode.
constexpr rlim_t baseMemory = rlim_t{1} << 30, memoryPerByte = 200;
constexpr unsigned baseSeconds = 120, bytesPerSecond = 100'000;

/// The child's exit codes. Each but the last says what it sent.
enum Outcome { SentResult = 0, SentError = 70, SentFatalError, OutOfMemory };

struct Failure {
  std::string message;
  std::optional<Location> location;
};
auto fields(Failure &failure) { return std::tie(failure.message, failure.location); }

[[noreturn]] void finish(int channel, Outcome outcome, std::string_view bytes) {
  llvm::raw_fd_ostream(channel, false, true) << bytes;
  _exit(outcome);
}

void limitResources(std::size_t inputBytes) {
  rlim_t pages = 0;
  rlimit memory{};
  if (std::ifstream("/proc/self/statm") >> pages && getrlimit(RLIMIT_AS, &memory) == 0) {
    const rlim_t wanted = pages * getpagesize() + baseMemory + memoryPerByte * inputBytes;
    memory.rlim_cur = std::min(memory.rlim_cur, wanted);
    setrlimit(RLIMIT_AS, &memory);
  }
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  // The parent's handlers would report or clean up on its behalf.
  for (const int number :
       {SIGALRM, SIGINT, SIGTERM, SIGHUP, SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGFPE})
    std::signal(number, SIG_DFL);
  alarm(baseSeconds + inputBytes / bytesPerSecond);
}

[[noreturn]] void runChild(int channel, pid_t parent, std::size_t inputBytes,
                           const std::function<std::string()> &work) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL); getppid() != parent)
    _exit(EXIT_FAILURE);
  limitResources(inputBytes);
  // LLVM prints warnings, and the C library its own last words.
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler(
      [](void *channel, const char *reason, bool) {
        finish(*static_cast<int *>(channel), SentFatalError, reason);
      },
      &channel);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { _exit(OutOfMemory); });
  std::set_new_handler([] { _exit(OutOfMemory); });
  try {
    finish(channel, SentResult, work());
  } catch (const Error &error) {
    finish(channel, SentError, packed(Failure{error.what(), error.location}));
  } catch (const std::exception &error) {
    finish(channel, SentFatalError, error.what());
  }
}

std::string describeEnding(int status, std::string_view sent) {
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
    return "it took too long";
  if (WIFSIGNALED(status))
    return std::format("it crashed ({})", strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == OutOfMemory)
    return "it asked for too much memory";
  return WEXITSTATUS(status) == SentFatalError ? std::string(sent) : "it gave up";
}

} // namespace

std::string runIsolated(const IrInput &input, const std::function<std::string()> &work) {
  // The child has no other threads, and would wait for ever for a table that one was building.
  originOf("packages/Name/slug0/src/Name.jl");

  std::array<int, 2> ends{};
  const pid_t parent = getpid();
  const bool piped = pipe2(ends.data(), O_CLOEXEC) == 0;
  const pid_t child = piped ? fork() : -1;
  if (child == 0)
    runChild(ends[1], parent, input.bytes.size() + input.typedCode.size(), work);
  const std::string reason = child < 0 ? llvm::sys::StrError() : "";
  llvm::SmallString<0> sent;
  if (piped) {
    close(ends[1]);
    llvm::consumeError(llvm::sys::fs::readNativeFileToEOF(ends[0], sent));
    close(ends[0]);
  }
  int status = 0;
  if (child < 0 || llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0) < 0)
    throw Error("cannot start a process: " + (child < 0 ? reason : llvm::sys::StrError()));

  if (WIFEXITED(status) && WEXITSTATUS(status) == SentResult)
    return std::string(sent);
  if (WIFEXITED(status) && WEXITSTATUS(status) == SentError) {
    const auto failure = unpacked<Failure>(sent.str());
    throw Error(failure.message, failure.location);
  }
  throw Error("LLVM cannot process this IR, which may be corrupt: " +
                  describeEnding(status, sent.str()),
              Location{input.path});
}

} // namespace kernlens
