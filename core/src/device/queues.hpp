#pragma once

#include <clferry/options.hpp>

#include "base/opencl.hpp"

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_set>
#include <vector>

namespace clferry::detail {

/// The queues that only the engine's own commands enter. Nothing in them ever waits for an event.
enum class QueueRole {
  upload,
  download,
  /// Copies within the device, and whatever else may take long.
  device,
  /// Commands that a caller is blocked on, which must not sit behind a large copy.
  small,
  /// The same for small uploads, so that they do not queue behind small downloads either.
  small_upload,
};

/// An engine's command queues. In single-queue mode all roles and the compute queue are one.
///
/// The caller's code has the compute queue for the length of a callback. It could make that queue
/// wait for an `Event::native()` whose work still needs the queue. So while any such event is
/// pending, callbacks get spare queues instead.
class Queues {
 public:
  Queues(cl_context context, cl_device_id device, bool single, bool profiling, HostQueue host);

  /// Gives uploads and downloads a second queue each, which `next_for` uses in turn with the first.
  /// For a driver on which the link would otherwise fall idle at each flush.
  void add_alternate_queues();

  [[nodiscard]] cl_command_queue operator[](QueueRole role) const noexcept {
    return by_role_[static_cast<std::size_t>(role)];
  }

  /// The queue for the next piece of a copy. Two pieces need not get the same one.
  [[nodiscard]] cl_command_queue next_for(QueueRole role) const noexcept;

  [[nodiscard]] bool is_single() const noexcept { return single_; }
  [[nodiscard]] bool computes_on_host_queue() const noexcept { return host_queue_() != nullptr; }
  [[nodiscard]] cl_command_queue shared_compute_queue() const noexcept { return compute_; }

  /// One piece of work's claim on compute queues. It keeps a spare once it has needed one.
  class Client {
   public:
    Client(Queues& queues, const void* work) : queues_(queues), work_(work) {}
    Client(const Client&) = delete;
    ~Client();

   private:
    friend Queues;
    Queues& queues_;
    const void* work_;
    cl_command_queue spare_ = nullptr;
  };

  /// A compute queue for the length of one callback.
  class Lock {
   public:
    explicit Lock(Client& client);
    Lock(const Lock&) = delete;
    ~Lock();

    [[nodiscard]] cl_command_queue queue() const noexcept { return queue_; }

   private:
    Queues& queues_;
    cl_command_queue queue_ = nullptr;
  };

  /// `work` has a pending native event from now on. Returns false if the calling thread has locked
  /// the single queue, in which case only finishing the work first is safe.
  [[nodiscard]] bool begin_export(const void* work);
  void end_export(const void* work) noexcept;

 private:
  [[nodiscard]] cl_command_queue create();
  [[nodiscard]] bool may_share(const Client& client) const;
  [[nodiscard]] bool try_share(const Client& client);
  [[nodiscard]] cl_command_queue spare_for(Client& client);

  cl_context context_;
  cl_device_id device_;
  const bool single_;
  const bool profiling_;
  const HostQueue host_;
  cl::CommandQueue host_queue_;
  std::array<cl_command_queue, 5> by_role_ = {};
  cl_command_queue compute_ = nullptr;

  struct Alternate {
    cl_command_queue queue = nullptr;
    mutable std::atomic<unsigned> turns = 0;
  };
  Alternate upload_alternate_;
  Alternate download_alternate_;

  mutable std::mutex mutex_;  ///< Never held across a call to the driver.
  std::condition_variable unlocked_;
  std::vector<cl::CommandQueue> created_;
  std::vector<cl_command_queue> spares_;
  std::unordered_multiset<const void*> exported_;
  std::vector<std::thread::id> sharing_threads_;
};

}  // namespace clferry::detail
