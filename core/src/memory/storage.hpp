#pragma once

#include <clferry/buffer.hpp>

#include "base/opencl.hpp"
#include "memory/ownership.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

namespace clferry::detail {

/// A buffer or an image, and who is using it. Operations hold this and never the public handle,
/// which would keep the engine alive from its own threads.
class Storage {
 public:
  enum class Use { copy, read_mapping, write_mapping };

  /// Keeps conflicting uses out, and the memory alive, until dropped.
  using Claim = std::shared_ptr<const void>;

  /// `bytes` and `flags` are a buffer's, and mean nothing for an image.
  Storage(cl::Memory memory, Placement placement, std::size_t bytes = 0,
          cl_mem_flags flags = CL_MEM_READ_WRITE)
      : memory_(std::move(memory)),
        root_(memory_()),
        placement_(placement),
        bytes_(bytes),
        flags_(flags),
        ownership_(Ownership::of(root_)) {}

  /// For a sub-buffer: its parent and its place there, which decide what overlaps.
  void set_root(cl_mem root, std::size_t offset) {
    root_ = root;
    root_offset_ = offset;
    if (!ownership_) ownership_ = Ownership::of(root);
  }

  [[nodiscard]] cl_mem native() const noexcept { return memory_(); }
  [[nodiscard]] cl_mem root() const noexcept { return root_; }
  [[nodiscard]] std::size_t root_offset() const noexcept { return root_offset_; }
  [[nodiscard]] Placement placement() const noexcept { return placement_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] cl_mem_flags flags() const noexcept { return flags_; }

  [[nodiscard]] bool is_mapped() const noexcept { return uses_ < 0; }

  /// Null unless the memory is shared with a graphics API.
  [[nodiscard]] const std::shared_ptr<Ownership>& ownership() const noexcept { return ownership_; }

  /// Throws, beginning with `call`, if it is mapped, or if a graphics API has it.
  void require_unmapped(std::string_view call) const;

  /// Throws, beginning with `call`, if OpenCL leaves `use` undefined beside the present ones.
  [[nodiscard]] static Claim claim(std::shared_ptr<Storage> storage, Use use,
                                   std::string_view call);

 private:
  static constexpr std::int64_t kWriteMapped = -(std::int64_t{1} << 40);

  cl::Memory memory_;
  cl_mem root_;
  std::size_t root_offset_ = 0;
  Placement placement_;
  std::size_t bytes_;
  cl_mem_flags flags_;
  std::shared_ptr<Ownership> ownership_;
  /// Copies count up and mappings count down, since the two never mix.
  std::atomic<std::int64_t> uses_ = 0;
};

}  // namespace clferry::detail
