#pragma once

#include "harness/data.hpp"
#include "harness/link.hpp"

#include <clferry/engine.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace clferry::bench {

enum class Api { clferry, opencl, cuda };

enum class Memory {
  ordinary,  ///< As a large `std::vector` has it: 16 bytes into a page.
  aligned,   ///< Ordinary, and on a page boundary.
  pinned,    ///< By each API's own means.
};

[[nodiscard]] std::string_view to_string(Api api);
[[nodiscard]] std::string_view to_string(Memory memory);

/// Two host ranges of the arena's size, both touched: the random data, and a blank to copy into.
struct HostArena {
  std::span<std::byte> source;
  std::span<std::byte> destination;
};

/// The engine and the large allocations that all cases share, each made when first asked for.
///
/// Every arena has the same size, far above the CPU's caches. A turn takes the next window of it,
/// so that no sample finds its data cached, and its check leaves the destination blank again.
class Workbench {
 public:
  Workbench(Engine engine, std::size_t arena_bytes, bool with_cuda);

  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] std::size_t arena_bytes() const { return arena_bytes_; }

  /// clferry, plain OpenCL, and CUDA where it can be compared.
  [[nodiscard]] const std::vector<Api>& apis() const { return apis_; }

  [[nodiscard]] const DeviceArena& device();
  [[nodiscard]] HostArena host(Memory memory, Api api = Api::clferry);
  [[nodiscard]] Link& link(Api api);

  /// Moves a word each way through `api`, so that its context is the last to have used the device.
  void switch_to(Api api);

  /// The position of the next `bytes` of the arenas.
  [[nodiscard]] std::size_t next_window(std::size_t bytes);

  /// How many samples of `bytes` make a turn.
  [[nodiscard]] std::size_t samples_per_turn(std::size_t bytes) const;

  /// Throws unless that part of `api`'s inbox holds the data of its position; then blanks it.
  void check_inbox(Api api, std::size_t position, std::size_t bytes, Transform transform = {});

  /// The same for a part of a host destination.
  static void check_host(std::span<std::byte> destination, std::size_t position, std::size_t bytes,
                         Transform transform = {});

 private:
  [[nodiscard]] std::span<std::byte> allocate(Memory memory, Api api);

  Engine engine_;
  std::size_t arena_bytes_;
  std::vector<Api> apis_ = {Api::clferry, Api::opencl};
  std::size_t cursor_ = 0;
  DeviceArena device_;
  std::map<Api, std::unique_ptr<Link>> links_;
  std::vector<std::shared_ptr<std::byte>> allocations_;  ///< After the links, which free them.
  std::map<std::pair<Memory, Api>, HostArena> hosts_;
};

}  // namespace clferry::bench
