#include <support/system.hpp>

#include <clferry/size.hpp>

#include <fcntl.h>
#include <langinfo.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <string_view>
#include <system_error>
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

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::vector<std::string> start_program(int argc, char** argv) {
  // A closed standard stream fails as before, but its number is kept from the next file that is
  // opened, which would get what is printed. A program that this one starts finds it closed.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", O_CLOEXEC | (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY));
    }
  }
  return {argv + std::min(argc, 1), argv + argc};
}

std::FILE* open_for_reading(const std::filesystem::path& path) {
  return std::fopen(path.c_str(), "rb");
}

void set_variable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

std::shared_ptr<std::byte> map_fresh_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot map " + format_size(bytes));
  return {static_cast<std::byte*>(pages), [bytes](std::byte* start) { munmap(start, bytes); }};
}

}  // namespace clferry::support
