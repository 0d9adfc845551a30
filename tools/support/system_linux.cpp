#include <support/system.hpp>

#include <fcntl.h>
#include <langinfo.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <fstream>
#include <numeric>
#include <string_view>
#include <thread>

namespace clferry::support {

std::vector<unsigned> allowed_cpus() {
  std::vector<unsigned> cpus(CPU_SETSIZE);
  std::iota(cpus.begin(), cpus.end(), 0U);
  if (cpu_set_t mask; sched_getaffinity(0, sizeof mask, &mask) == 0) {
    std::erase_if(cpus, [&](unsigned cpu) { return !CPU_ISSET(cpu, &mask); });
  } else {
    cpus.resize(std::min<std::size_t>(cpus.size(), std::thread::hardware_concurrency()));
  }
  return cpus;
}

unsigned usable_cores() {
  auto cores = static_cast<unsigned>(allowed_cpus().size());
  // Without a quota, the file starts with "max".
  if (unsigned quota = 0, period = 0;
      std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period != 0) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  return std::max(cores, 1U);
}

bool locale_is_utf8() {
  std::setlocale(LC_CTYPE, "");
  return std::string_view(nl_langinfo(CODESET)) == "UTF-8";
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", O_CLOEXEC | (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY));
    }
  }
}

}  // namespace clferry::support
