#include "supervisor.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <system_error>

namespace clferry::tools {
namespace {

/// All but those of job control, which must stop this process too for the shell to notice.
sigset_t watched_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int each : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&signals, each);
  return signals;
}

sigset_t set_of(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  return only;
}

/// Whether `signal`, which is blocked, is pending or arrives within `timeout`. Removes it.
bool take_signal(int signal, timespec timeout = {}) {
  const sigset_t only = set_of(signal);
  return sigtimedwait(&only, nullptr, &timeout) == signal;
}

pid_t fork_or_throw() {
  const pid_t child = fork();
  if (child < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start the program");
  if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
  return child;
}

/// Tells a signal that was sent to the whole process group from one sent to this process alone,
/// which the system does not. It is a third process in the group, whose id nobody knows: a signal
/// that has reached it too was sent to all.
class GroupSignalDetector {
 public:
  GroupSignalDetector() {
    std::array<int, 2> ends = {};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot start the program");
    }
    process_ = fork_or_throw();
    socket_ = ends[process_ == 0 ? 1 : 0];
    close(ends[process_ == 0 ? 0 : 1]);
    if (process_ == 0) serve();
  }

  /// Call for each signal that this process has taken.
  [[nodiscard]] bool was_sent_to_group(int signal) const {
    bool was_stopped = false;
    const bool has_it = ask(signal, was_stopped);
    if (!was_stopped) return has_it;
    // The SIGCONT that the detector has just been sent says nothing about the group.
    static_cast<void>(ask(SIGCONT, was_stopped));
    return has_it && signal != SIGCONT;
  }

  void stop() const {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

 private:
  /// Continues the detector if the group was stopped and only this process has been continued. The
  /// detector may come to that stop at any time before it answers.
  [[nodiscard]] bool ask(int signal, bool& was_stopped) const {
    if (send(socket_, &signal, sizeof signal, MSG_NOSIGNAL) <= 0) return false;
    constexpr int kCheckMilliseconds = 10;
    for (pollfd answer = {socket_, POLLIN, 0}; poll(&answer, 1, kCheckMilliseconds) == 0;) {
      siginfo_t stop = {};
      if (waitid(P_PID, process_, &stop, WSTOPPED | WNOHANG) != 0 || stop.si_pid == 0) continue;
      kill(process_, SIGCONT);
      was_stopped = true;
    }
    bool has_it = false;
    return read(socket_, &has_it, sizeof has_it) > 0 && has_it;
  }

  [[noreturn]] void serve() const {
    // A signal that is sent to every process by the name of "clferry" must not find this one.
    prctl(PR_SET_NAME, "signal-detector");
    std::ifstream command_line("/proc/self/cmdline");
    std::fill_n(program_invocation_name,
                std::distance(std::istreambuf_iterator<char>(command_line), {}), '\0');
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(stream);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, nullptr);

    // A sender such as systemd or timeout signals the supervisor first, and the others just after.
    constexpr timespec kGracePeriod = {.tv_sec = 0, .tv_nsec = 20'000'000};
    for (int signal = 0; read(socket_, &signal, sizeof signal) > 0;) {
      const bool has_it = take_signal(signal, kGracePeriod);
      send(socket_, &has_it, sizeof has_it, MSG_NOSIGNAL);
    }
    _exit(0);
  }

  pid_t process_ = 0;
  int socket_ = -1;
};

void forward(int signal, pid_t child, const GroupSignalDetector& detector) {
  if (!detector.was_sent_to_group(signal) || getpgid(child) != getpgrp()) {
    kill(child, signal);
    return;
  }
  // If it was sent both to this process and to the group, the program has had it once, as it would
  // have on its own: a signal that is already pending is not queued again.
  while (signal < SIGRTMIN && take_signal(signal))
    static_cast<void>(detector.was_sent_to_group(signal));
}

}  // namespace

std::optional<int> fork_and_supervise() {
  const sigset_t signals = watched_signals();
  sigset_t inherited_mask;
  sigprocmask(SIG_BLOCK, &signals, &inherited_mask);
  // Where SIGCHLD is ignored, the child's status would be thrown away.
  const auto inherited_action = std::signal(SIGCHLD, SIG_DFL);
  const GroupSignalDetector detector;
  const pid_t child = fork_or_throw();
  if (child == 0) {
    std::signal(SIGCHLD, inherited_action);
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    return std::nullopt;
  }

  // The other ends of the program's pipes must see it close them.
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal > 0 && signal != SIGCHLD) forward(signal, child, detector);
  }
  detector.stop();
  return status;
}

bool never_started(int status) {
  return WIFEXITED(status) && (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127);
}

void end_like(int status) {
  if (!WIFSIGNALED(status)) std::exit(WEXITSTATUS(status));
  const int fatal = WTERMSIG(status);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(fatal, SIG_DFL);
  const sigset_t only = set_of(fatal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(fatal);
  std::exit(128 + fatal);
}

}  // namespace clferry::tools
