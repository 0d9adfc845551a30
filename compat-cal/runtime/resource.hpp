#pragma once

#include "budget.hpp"
#include "device.hpp"
#include "hazards.hpp"
#include "host_buffer.hpp"
#include "kernel_buffer.hpp"
#include "layout.hpp"
#include "mirrors.hpp"

#include <clferry/engine.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace clferry::cal {

/// Memory behind a CALresource, and the work that uses it. Making one is slow and dropping one
/// waits, so both happen outside the runtime's lock; all else happens under it.
///
/// A local resource is a buffer with a pinned shadow for maps. While it is mapped the shadow is the
/// truth, and commands treat it as they do any host memory.
///
/// CAL's map cannot say which bytes the program wants or changes, so each unmap owes the device the
/// whole shadow. That upload starts at once, to overlap with the program. But a program that keeps
/// a resource as a heap maps it for every small copy. So once a resource has been mapped twice with
/// no command between, its uploads wait until a command needs the buffer.
class Resource : public std::enable_shared_from_this<Resource> {
 public:
  enum class Kind { local, remote, created };

  /// Local and zeroed.
  Resource(std::shared_ptr<Device> device, const Layout& layout);
  /// Remote and zeroed or, given `memory`, created over that.
  Resource(std::shared_ptr<Device> device, const Layout& layout, std::shared_ptr<Budget> budget,
           void* memory = nullptr);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const std::shared_ptr<Device>& device() const { return device_; }
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_local() const { return kind_ == Kind::local; }
  [[nodiscard]] bool is_mapped() const { return mapped_; }

  /// Whether commands find the contents in `host()`, not in `buffer()`.
  [[nodiscard]] bool on_host() const { return !is_local() || mapped_; }
  /// Whether the program may touch the memory at any time.
  [[nodiscard]] bool is_exposed() const { return kind_ == Kind::created || mapped_; }
  /// Whether `host()` holds the contents now, with no write on its way.
  [[nodiscard]] bool host_is_current() const;

  /// Empty for a local resource that was never mapped.
  [[nodiscard]] std::span<std::byte> host() const { return host_; }
  [[nodiscard]] const KernelBuffer& buffer() const { return buffer_; }
  [[nodiscard]] Mirrors& mirrors() { return mirrors_; }

  /// Starts an upload that an unmap has deferred. Call it before a command uses `buffer()`.
  void update_buffer();

  /// False where the kernels of `device` need a mirror: on a device with memory of its own, and for
  /// memory that the program may touch meanwhile.
  [[nodiscard]] bool is_usable_in_place(const Device& device) const;
  /// Gives such memory to the kernels, until `map_for_host`.
  [[nodiscard]] const KernelBuffer& unmap_for_kernel(Submission& submission);
  void map_for_host(Submission& submission) { host_buffer_->map_for_host(submission, hazards_); }

  /// As in `Hazards`, for this resource and those that share its memory.
  void order(Access access, Dependencies& after) const;
  void record(Access access, OperationPtr operation);
  void collect_pending(std::vector<OperationPtr>& operations) const;

  /// As in `Hazards`, for a resource that shares its memory with no other.
  [[nodiscard]] bool has_aliases() const { return !aliases_.empty(); }
  void order_copy(Access access, const CopyFootprint& copy, Dependencies& after) {
    hazards_.order_copy(access, copy, after);
  }
  void record_copy(Access access, const CopyFootprint& copy, OperationPtr operation);

  /// A number that no other resource has, and that changes whenever the contents may have. 0 if
  /// they can change unseen.
  [[nodiscard]] std::uint64_t version();

  /// Throws a `Refusal` if the last write is known to have failed.
  void check_contents() const;

  /// Whether host memory of the two overlaps. calResCreate can be given any address.
  [[nodiscard]] bool overlaps(const Resource& other) const;
  void add_alias(Resource& other);

  /// A map is `set_shadow` if `host()` is empty, `begin_map`, a wait for `collect_pending`, and
  /// `finish_map`, which undoes the map if it throws.
  void set_shadow(PinnedMemory shadow);
  void begin_map();
  void finish_map();
  void unmap();
  void defer_uploads() { defers_uploads_ = true; }

  /// How many CALmems name this resource.
  std::size_t mem_count = 0;
  /// The CALmem under which OpenCL code has borrowed it, or 0.
  CALmem lent_as = 0;
  /// Throws `CAL_RESULT_BUSY` during such a loan.
  void check_not_lent() const;
  /// The open devices that it was made for. It ends with the last of them.
  std::vector<CALdevice> owners;

 private:
  template <class Visit>
  void for_each_alias(const Visit& visit) const;

  void note_use(Access access);

  Kind kind_;
  Layout layout_;
  std::shared_ptr<Device> device_;
  Reservation reservation_;
  KernelBuffer buffer_;
  PinnedMemory pinned_;
  std::span<std::byte> host_;
  bool mapped_ = false;
  bool is_unused_since_unmap_ = false;
  bool defers_uploads_ = false;
  bool owes_upload_ = false;
  bool shadow_is_current_ = false;                 ///< Once the pending operations have ended.
  OperationPtr map_download_;                      ///< Set between `begin_map` and `finish_map`.
  std::vector<OperationPtr> writes_before_unmap_;  ///< They may still be filling the shadow.
  std::uint64_t version_ = 0;                      ///< 0 from a change until somebody asks.
  std::vector<std::weak_ptr<Resource>> aliases_;
  Mirrors mirrors_;
  std::optional<HostBuffer> host_buffer_;
  Hazards hazards_;  ///< Last, so that its destructor waits while the memory is still there.
};

}  // namespace clferry::cal
