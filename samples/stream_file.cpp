// The byte histogram and entropy of a file of any size, in constant memory.
//
// It shows a stream from a file, or from a producer where the length is unknown. Either is read
// straight into pinned memory while earlier chunks travel and are counted. With no outputs, the
// stream is a reduction.

#include <clferry/clferry.hpp>
#include <support/command_line.hpp>
#include <support/system.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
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
struct Input {
  std::string name;
  clferry::StreamInput port;
};

Input open_input(const std::string& path) {
  // A pipe has no length, and a file that the system makes up reports a small one that is wrong.
  constexpr std::uintmax_t kShortestTrustedBytes = 1 << 20;
  const std::filesystem::path file = clferry::support::path_of(path);
  std::error_code no_length;
  if (path != "-" && std::filesystem::file_size(file, no_length) >= kShortestTrustedBytes &&
      !no_length) {
    return {path, clferry::input_file(file)};
  }

  const std::string name = path == "-" ? "standard input" : path;
  const auto fail = [name] {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot read " + name);
  };
  std::FILE* const opened = path == "-" ? stdin : clferry::support::open_for_reading(file);
  if (opened == nullptr) fail();
  const auto read =
      [fail, stream = std::shared_ptr<std::FILE>(opened, std::fclose)](std::span<std::byte> slot) {
        const std::size_t count = std::fread(slot.data(), 1, slot.size(), stream.get());
        if (std::ferror(stream.get()) != 0) fail();
        return count;
      };
  return {name, clferry::producer<std::byte>(read)};
}

/// One line on standard error, if that is a terminal, which is erased at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (visible_) std::fputs("\r\x1b[K", stderr);
  }

  void show(const clferry::Progress& progress) {
    constexpr std::size_t kColumns = 40;
    const auto now = std::chrono::steady_clock::now();
    if (!visible_ || now < next_redraw_) return;
    next_redraw_ = now + std::chrono::milliseconds(100);

    std::string bar;
    if (progress.total_elements) {
      const auto percent = static_cast<std::size_t>(std::uint64_t{progress.done_elements} * 100 /
                                                    *progress.total_elements);
      bar = fmt::format("[{:<{}}] {:3}%  ", std::string(percent * kColumns / 100, '#'), kColumns,
                        percent);
    }
    fmt::print(stderr, "\r{}{}\x1b[K", bar, clferry::format_size(progress.done_elements));
  }

 private:
  bool visible_ = clferry::support::is_terminal(stderr);
  std::chrono::steady_clock::time_point next_redraw_;
};

Histogram count_bytes(const clferry::Engine& engine, const Input& input) {
  const clferry::Kernel kernel = engine.build(kSource, "count_bytes");
  // A CPU runs a group's work-items one by one, and is faster with one and no atomics.
  const std::size_t lanes = engine.info().kind == clferry::DeviceKind::cpu ? 1 : 128;
  const std::size_t groups = std::size_t{4} * engine.info().compute_units;

  std::vector<Histogram> rows(groups);
  const clferry::Buffer totals = engine.allocate(groups * sizeof(Histogram));

  ProgressBar bar;
  const clferry::StreamSpec spec = {
      .inputs = {input.port},
      .after = {engine.fill(totals, cl_ulong{0})},
      .progress = [&](const clferry::Progress& progress) { bar.show(progress); },
  };
  const clferry::NDRange range = {.global = {groups * lanes}, .local = {lanes}};
  const clferry::Event counted = engine.stream(spec, [&](const clferry::Chunk& chunk) {
    return chunk.launch(kernel, range, chunk.inputs[0], static_cast<cl_uint>(chunk.count), totals);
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
  if (files.empty() && clferry::support::is_terminal(stdin))
    throw clferry::support::UsageError("missing FILE");

  const Input input = open_input(files.empty() ? "-" : files.front());
  print(count_bytes(clferry::Engine::open(device), input), input.name);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return clferry::support::run_program("stream_file", argc, argv, run);
}
