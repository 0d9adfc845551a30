// The byte histogram and entropy of a file of any size, in constant memory.
//
// It shows a stream of unknown length: a producer reads straight into pinned slots while earlier
// chunks travel and are counted, and with no outputs the stream is a reduction.

#include <clferry/clferry.hpp>
#include <support/command_line.hpp>
#include <support/plain_opencl.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <system_error>
#include <vector>

namespace {

constexpr std::size_t kValues = 256;
using Histogram = std::array<std::uint64_t, kValues>;

// Each work-group counts its share of the chunk in local memory and adds that to its own row of
// 64-bit totals. Chunks run in order, so the rows need no atomics and never overflow.
constexpr std::string_view kSource = R"(
  kernel void count_bytes(global const uchar* bytes, uint count, global ulong* rows) {
    local uint counts[256];
    const uint lane = get_local_id(0), lanes = get_local_size(0);
    for (uint value = lane; value < 256; value += lanes) counts[value] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint share = (count + get_num_groups(0) - 1) / get_num_groups(0);
    const uint begin = get_group_id(0) * share, end = min(count, begin + share);
    for (uint index = begin + lane; index < end; index += lanes) {
      if (lanes == 1) {
        ++counts[bytes[index]];
      } else {
        atomic_inc(&counts[bytes[index]]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    global ulong* row = rows + get_group_id(0) * 256;
    for (uint value = lane; value < 256; value += lanes) row[value] += counts[value];
  })";

/// A file, or standard input for "-".
class Input {
 public:
  explicit Input(const std::string& path)
      : name_(path == "-" ? "standard input" : path),
        descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail();
  }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() { close(descriptor_); }

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Zero where it is unknown, as for a pipe.
  [[nodiscard]] std::size_t expected_bytes() const {
    struct stat status = {};
    return fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
  }

  /// The bytes read, which are zero only at the end.
  [[nodiscard]] std::size_t read_into(std::span<std::byte> room) const {
    for (;;) {
      const ssize_t count = read(descriptor_, room.data(), room.size());
      if (count >= 0) return count;
      if (errno != EINTR) fail();
    }
  }

 private:
  [[noreturn]] void fail() const {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot read " + name_);
  }

  std::string name_;
  int descriptor_;
};

/// One line on standard error, if that is a terminal, which is erased at the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t total_bytes) : total_bytes_(total_bytes) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (visible_) std::fputs("\r\x1b[K", stderr);
  }

  void show(std::size_t done_bytes) {
    constexpr std::size_t kColumns = 40;
    const auto now = std::chrono::steady_clock::now();
    if (!visible_ || now < next_redraw_) return;
    next_redraw_ = now + std::chrono::milliseconds(100);

    std::string bar;
    if (total_bytes_ != 0) {
      const std::size_t percent = std::min(done_bytes, total_bytes_) * 100 / total_bytes_;
      bar = fmt::format("[{:<{}}] {:3}%  ", std::string(percent * kColumns / 100, '#'), kColumns,
                        percent);
    }
    fmt::print(stderr, "\r{}{}\x1b[K", bar, clferry::format_size(done_bytes));
  }

 private:
  std::size_t total_bytes_;
  bool visible_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point next_redraw_;
};

Histogram count_bytes(const clferry::Engine& engine, const Input& input) {
  const clferry::Kernel kernel = engine.build(kSource, "count_bytes");
  // A CPU runs a group's work-items one by one, and is faster with one and no atomics.
  const std::size_t lanes = engine.info().kind == clferry::DeviceKind::cpu ? 1 : 128;
  const std::size_t groups = std::size_t{4} * engine.info().compute_units;

  std::vector<Histogram> rows(groups);
  const clferry::Buffer totals = engine.allocate(groups * sizeof(Histogram));
  const clferry::Event zeroed = engine.upload(totals, rows);

  ProgressBar bar(input.expected_bytes());
  const clferry::StreamSpec spec = {
      .inputs = {clferry::producer<std::byte>(
          [&](std::span<std::byte> slot) { return input.read_into(slot); })},
      .after = {zeroed},
      .progress = [&](const clferry::Progress& progress) { bar.show(progress.done_elements); },
  };
  // Chunk::launch starts a work-item for each element; another shape takes plain OpenCL calls.
  const clferry::Event counted = engine.stream(spec, [&](const clferry::Chunk& chunk) {
    const auto count = static_cast<cl_uint>(chunk.count);
    const std::size_t work_items = groups * lanes;
    clferry::support::set_arguments(kernel.native(), chunk.inputs[0], count, totals.native());
    return clEnqueueNDRangeKernel(chunk.queue, kernel.native(), 1, nullptr, &work_items, &lanes, 0,
                                  nullptr, nullptr);
  });
  counted.wait();
  engine.download(rows, totals).wait();

  Histogram histogram = {};
  for (const Histogram& row : rows) {
    std::transform(row.begin(), row.end(), histogram.begin(), histogram.begin(), std::plus());
  }
  return histogram;
}

void print(const Histogram& histogram, const std::string& name) {
  constexpr double kBarColumns = 40;
  const std::uint64_t total = std::accumulate(histogram.begin(), histogram.end(), std::uint64_t{0});
  const auto most = static_cast<double>(*std::max_element(histogram.begin(), histogram.end()));
  double entropy_bits = 0;
  for (std::size_t value = 0; value < kValues; ++value) {
    if (histogram[value] == 0) continue;
    const auto count = static_cast<double>(histogram[value]);
    const double share = count / static_cast<double>(total);
    entropy_bits -= share * std::log2(share);
    const char glyph = value > ' ' && value <= '~' ? static_cast<char>(value) : ' ';
    fmt::print("{:02x} {} {:>14} {:6.2f}% {}\n", value, glyph, histogram[value], 100 * share,
               std::string(static_cast<std::size_t>(std::ceil(count / most * kBarColumns)), '#'));
  }
  fmt::print("{}: {} bytes, entropy {:.6f} bits per byte\n", name, total, entropy_bits);
}

int run(clferry::support::Arguments arguments) {
  std::string device;
  clferry::support::CommandLine line(
      "stream_file", "[FILE]",
      "Prints how often each byte value occurs in FILE, and its entropy, counted on an OpenCL\n"
      "device. With no FILE, or with -, it reads standard input.");
  line.device(device);
  const std::vector<std::string> files = line.parse(arguments, 0, 1);
  if (files.empty() && isatty(STDIN_FILENO) != 0)
    throw clferry::support::UsageError("missing FILE");

  const Input input(files.empty() ? "-" : files.front());
  print(count_bytes(clferry::Engine::open(device), input), input.name());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return clferry::support::run_program("stream_file", argc, argv, run);
}
