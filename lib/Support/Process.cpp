// LLVM's process functions offer neither pipes nor process groups, so this uses POSIX directly.
#include "kernlens/Support/Process.h"

#include "kernlens/Support/Error.h"

#include <llvm/ADT/ScopeExit.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <format>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace kernlens {
namespace {

constexpr std::size_t tailBytes = std::size_t{64} << 10;
constexpr int pollMilliseconds = 20;

/// Makes a connected pair of sockets, stores one end in `ours` and returns the other.
int connect(int &ours) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error(std::format("cannot start a process: {}", std::strerror(errno)));
  ours = ends[0];
  return ends[1];
}

std::vector<std::string> environmentFor(const ProcessOptions &options) {
  std::vector<std::string> entries;
  for (char **entry = environ; *entry; ++entry)
    if (!options.environment.contains(std::string(*entry, std::strcspn(*entry, "="))))
      entries.emplace_back(*entry);
  for (const auto &[name, value] : options.environment)
    if (value)
      entries.push_back(name + "=" + *value);
  return entries;
}

std::vector<char *> pointersTo(std::vector<std::string> &words) {
  std::vector<char *> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string &word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Starts a process in `group` (0 for a new one). Its descriptor i is `descriptors[i]`, or
/// /dev/null where that is negative.
int spawn(ProcessOptions options, int group, const std::vector<int> &descriptors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; const int source : descriptors) {
    if (source < 0)
      posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
    else
      posix_spawn_file_actions_adddup2(&actions, source, target);
    ++target;
  }
  if (!options.directory.empty())
    posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, group);

  std::vector<std::string> environment = environmentFor(options);
  pid_t pid = -1;
  const int failure =
      posix_spawnp(&pid, options.command.at(0).c_str(), &actions, &attributes,
                   pointersTo(options.command).data(), pointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw Error(std::format("cannot run {}: {}", options.command[0], std::strerror(failure)));
  return pid;
}

} // namespace

Deadline Deadline::in(double seconds, const std::atomic<bool> *cancelled) {
  constexpr double century = 3e9;
  if (seconds <= 0 || seconds > century)
    return {.cancelled = cancelled};
  const auto span = std::chrono::duration<double>(seconds);
  return {Clock::now() + std::chrono::duration_cast<Clock::duration>(span), cancelled};
}

bool Deadline::passed() const { return (cancelled && *cancelled) || Clock::now() >= time; }

Process::Process(const ProcessOptions &options) {
  llvm::scope_exit undo([&] { release(); });
  std::vector<int> theirs;
  const llvm::scope_exit closeTheirs([&] {
    for (const int descriptor : theirs)
      close(descriptor);
  });
  for (int *ours : {&lifeline, &outputPipe, &channel})
    theirs.push_back(connect(*ours));
  // The watchdog leads the group and kills it when the lifeline closes, which no signal can
  // prevent. PR_SET_PDEATHSIG would miss grandchildren, and fire when the starting thread ends.
  watchdog =
      spawn({.command = {"/bin/sh", "-c", "read -r _; kill -s KILL 0"}}, 0, {theirs[0], -1, -1});
  child = spawn(options, watchdog, {-1, theirs[1], theirs[1], theirs[2]});
  undo.release();
}

Process::~Process() { release(); }

void Process::release() {
  if (watchdog > 0)
    kill(-watchdog, SIGKILL);
  if (child > 0 && !status) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  if (watchdog > 0)
    waitpid(watchdog, nullptr, 0);
  for (const int descriptor : {channel, outputPipe, lifeline})
    if (descriptor >= 0)
      close(descriptor);
}

bool Process::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(channel, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0)
      bytes.remove_prefix(sent);
    else if ((errno != EAGAIN && errno != EINTR) || reap())
      return false;
    else
      pump(false, 1);
  }
  return true;
}

Process::Wait Process::read(std::string &bytes, std::size_t count, const Deadline &deadline) {
  bytes.resize(count);
  for (std::size_t filled = 0; filled < count;) {
    if (deadline.passed())
      return Wait::TimedOut;
    // A grandchild may hold the channel open after the child has died.
    const bool ended = reap();
    if (!pump(true, pollMilliseconds)) {
      if (ended)
        return Wait::Closed;
      continue;
    }
    const ssize_t received = recv(channel, bytes.data() + filled, count - filled, 0);
    if (received > 0)
      filled += received;
    else if (received == 0 || errno != EINTR)
      return Wait::Closed;
  }
  return Wait::Ready;
}

void Process::terminate() {
  if (!reap())
    kill(child, SIGTERM);
}

bool Process::wait(const Deadline &deadline) {
  while (!reap()) {
    if (deadline.passed())
      return false;
    pump(false, 2);
  }
  for (int reads = 0; reads < 64 && drainOutput(); ++reads) {
  }
  return true;
}

std::string Process::ending() const {
  if (!status)
    return "is still running";
  if (WIFSIGNALED(*status))
    return std::format("was killed by signal {} ({})", WTERMSIG(*status),
                       strsignal(WTERMSIG(*status)));
  return std::format("exited with code {}", WEXITSTATUS(*status));
}

/// Waits a while for output or the channel; true if the channel can be read.
bool Process::pump(bool watchChannel, int milliseconds) {
  std::array<pollfd, 2> watched{
      {{outputPipe, POLLIN, 0}, {watchChannel ? channel : -1, POLLIN, 0}}};
  poll(watched.data(), watched.size(), milliseconds);
  if (watched[0].revents != 0)
    drainOutput();
  return watched[1].revents != 0;
}

bool Process::drainOutput() {
  std::array<char, 16384> chunk{};
  const ssize_t count = recv(outputPipe, chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count == 0)
    close(std::exchange(outputPipe, -1));
  if (count <= 0)
    return false;
  if (onOutput)
    onOutput({chunk.data(), static_cast<std::size_t>(count)});
  tail.append(chunk.data(), count);
  if (tail.size() > tailBytes)
    tail.erase(0, tail.size() - tailBytes);
  return true;
}

bool Process::reap() {
  if (int result = 0; !status && waitpid(child, &result, WNOHANG) == child)
    status = result;
  return status.has_value();
}

} // namespace kernlens
