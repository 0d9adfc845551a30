#include "supervisor.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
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

/// A terminal signals the whole process group, but tells only the session's leader of a hang-up.
bool has_reached_too(pid_t child, const siginfo_t& signal) {
  if (signal.si_code != SI_KERNEL || getpgid(child) != getpgrp()) return false;
  return signal.si_signo == SIGINT || signal.si_signo == SIGQUIT || signal.si_signo == SIGWINCH ||
         (signal.si_signo == SIGHUP && getsid(0) != getpid());
}

}  // namespace

std::optional<int> fork_and_supervise() {
  const sigset_t signals = watched_signals();
  sigset_t inherited_mask;
  sigprocmask(SIG_BLOCK, &signals, &inherited_mask);
  // Where SIGCHLD is ignored, the child's status would be thrown away.
  const auto inherited_action = std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start the program");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGCHLD, inherited_action);
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    return std::nullopt;
  }

  // The other ends of the program's pipes must see it close them.
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal = {};
    if (sigwaitinfo(&signals, &signal) > 0 && signal.si_signo != SIGCHLD &&
        !has_reached_too(child, signal)) {
      kill(child, signal.si_signo);
    }
  }
  return status;
}

void end_like(int status) {
  if (!WIFSIGNALED(status)) std::exit(WEXITSTATUS(status));
  const int fatal = WTERMSIG(status);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(fatal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, fatal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(fatal);
  std::exit(128 + fatal);
}

}  // namespace clferry::tools
