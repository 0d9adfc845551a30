// pitched: copies of rows, against clferry's contiguous copy of as many bytes.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace clferry::bench {
namespace {

struct Rows {
  std::string_view name;
  std::size_t row_bytes;
  std::size_t host_pitch;
  std::size_t device_pitch;
  bool bottom_up = false;
};

constexpr Rows kLayouts[] = {
    {"aligned_1024", 1024, 1280, 1024 + 64}, {"odd_host_1042", 1042, 1043, 1088},
    {"odd_device_1530", 1530, 1536, 1531},   {"odd_both_1025", 1025, 1027, 1031},
    {"odd_both_16385", 16385, 16387, 16391}, {"bottom_up_7680", 7680, 7680, 7680, true},
};

/// One layout at the start of a window of the arenas.
class PitchedCopy {
 public:
  PitchedCopy(Workbench& workbench, Memory memory, const Rows& layout, std::size_t rows)
      : workbench_(workbench),
        host_(workbench.host(memory)),
        device_(workbench.device()),
        layout_(layout),
        extent_{layout.row_bytes, rows} {}

  [[nodiscard]] std::size_t window_bytes() const {
    return (extent_.rows * std::max(layout_.host_pitch, layout_.device_pitch) / kKiB + 1) * kKiB;
  }

  void run(Direction direction, std::size_t position) const {
    const Engine& engine = workbench_.engine();
    const auto pitch =
        static_cast<std::ptrdiff_t>(layout_.host_pitch) * (layout_.bottom_up ? -1 : 1);
    const auto rows_of = [&](const Buffer& buffer) {
      return BufferSurface{buffer.slice(position, window_bytes()), layout_.device_pitch};
    };
    const std::size_t first = position + host_offset(0);
    (direction == Direction::upload
         ? engine.upload_rect(rows_of(device_.inbox), {&host_.source[first], pitch}, extent_)
         : engine.download_rect({&host_.destination[first], pitch}, rows_of(device_.outbox),
                                extent_))
        .wait();
  }

  /// Blanks each row that is right, after which all of the window must be blank.
  void check(Direction direction, std::size_t position) const {
    const bool uploaded = direction == Direction::upload;
    const std::span found = host_.destination.subspan(position, window_bytes());
    const std::span data = host_.source.subspan(position, window_bytes());
    if (uploaded) workbench_.link(Api::opencl).collect(found, position);
    for (std::size_t row = 0; row < extent_.rows; ++row) {
      const std::size_t on_device = row * layout_.device_pitch;
      std::byte* const arrived = &found[uploaded ? on_device : host_offset(row)];
      if (std::memcmp(arrived, &data[uploaded ? host_offset(row) : on_device], extent_.row_bytes) !=
          0) {
        throw std::runtime_error(fmt::format("wrong data in row {}", row));
      }
      std::memset(arrived, 0, extent_.row_bytes);
    }
    if (found[0] != std::byte{} || std::memcmp(&found[0], &found[1], found.size() - 1) != 0) {
      throw std::runtime_error("the padding was written");
    }
  }

 private:
  [[nodiscard]] std::size_t host_offset(std::size_t row) const {
    return (layout_.bottom_up ? extent_.rows - 1 - row : row) * layout_.host_pitch;
  }

  Workbench& workbench_;
  HostArena host_;
  DeviceArena device_;
  Rows layout_;
  Extent extent_;
};

Comparison compare_pitched(Workbench& workbench, Direction direction, Memory memory,
                           const Rows& layout, std::size_t most_bytes) {
  // The contiguous baseline is checked by the word.
  const std::size_t rows = most_bytes / layout.row_bytes / 4 * 4;
  const std::size_t bytes = rows * layout.row_bytes;
  const std::size_t samples = workbench.samples_per_turn(bytes);
  const PitchedCopy copy(workbench, memory, layout, rows);
  const auto check = [=](std::size_t position, std::size_t) {
    for (std::size_t sample = 0; sample < samples; ++sample) {
      copy.check(direction, position + sample * copy.window_bytes());
    }
  };
  const auto run = [=](std::size_t position) { copy.run(direction, position); };

  // In windows of the same size, so that both start on the same boundaries.
  Link& link = workbench.link(Api::clferry);
  const HostArena host = workbench.host(memory);
  const auto run_baseline = [=, &link](std::size_t position) {
    direction == Direction::upload
        ? link.upload(position, host.source.subspan(position, bytes))
        : link.download(host.destination.subspan(position, bytes), position);
  };
  const auto check_baseline = [=, &workbench](std::size_t position, std::size_t) {
    for (std::size_t sample = 0; sample < samples; ++sample) {
      copy_check(workbench, Api::clferry, host, direction)(position + sample * copy.window_bytes(),
                                                           bytes);
    }
  };
  Contender contiguous =
      windowed(workbench, "contiguous", copy.window_bytes(), samples, run_baseline, check_baseline);
  // Staged rows use more threads, whose caches would slow the next DMA and so flatter the rows.
  if (memory == Memory::ordinary) {
    contiguous.prepare = [=, &workbench, prepare = contiguous.prepare] {
      const std::size_t position = workbench.next_window(copy.window_bytes());
      run_baseline(position);
      copy_check(workbench, Api::clferry, host, direction)(position, bytes);
      prepare();
    };
  }
  return {.contenders = {windowed(workbench, "clferry", copy.window_bytes(), samples, run, check),
                         contiguous},
          .bytes = bytes,
          .samples_per_turn = samples};
}

void add_pitched(Suite& suite) {
  Workbench& workbench = suite.workbench();
  const std::size_t bytes = std::min(suite.sizes({64 * kMiB}).front(), workbench.arena_bytes() / 2);
  for (const Direction direction : {Direction::upload, Direction::download}) {
    const std::string_view job = direction == Direction::upload ? "upload" : "download";
    for (const Memory memory : {Memory::pinned, Memory::ordinary}) {
      for (const Rows& layout : kLayouts) {
        if (4 * layout.row_bytes > bytes) continue;
        suite.add(case_name("pitched", fmt::format("{}/{}/{}", job, to_string(memory), layout.name),
                            bytes),
                  [=, &workbench] {
                    return compare_pitched(workbench, direction, memory, layout, bytes);
                  });
      }
    }
  }
}

const Family kPitched(add_pitched);

}  // namespace
}  // namespace clferry::bench
