#pragma once

#include "address_index.hpp"
#include "budget.hpp"
#include "context.hpp"
#include "device.hpp"
#include "device_list.hpp"
#include "entry_point.hpp"
#include "handle_table.hpp"
#include "logged.hpp"
#include "resource.hpp"

#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace clferry::cal {

/// The state of the library. There is one, never destroyed, because programs call CAL from static
/// destructors. One lock guards it and all that its tables reach.
struct Runtime {
  bool initialized = false;
  std::vector<ListedDevice> listed;
  KernelFolders folders;
  std::shared_ptr<Budget> remote_memory;
  std::shared_ptr<Budget> created_memory;

  HandleTable<Device> devices{
      "an open device: it was closed, or is an ordinal; get one with calDeviceOpen"};
  HandleTable<Context> contexts{
      "a live context: it was destroyed, or its device was closed; make one with calCtxCreate"};
  HandleTable<Resource> resources{"a live resource: it was freed, or its device was closed"};
  AddressIndex addresses;

  /// Throws a `Refusal` for an ordinal past the count.
  [[nodiscard]] const ListedDevice& listed_device(CALuint ordinal) const;
};

/// One call's hold on the runtime. Whatever is slow or waits runs `unlocked`, so that a map or a
/// build in one thread holds up no other; handles must be looked up again afterwards.
class Call {
 public:
  Call();

  Runtime* operator->() const { return &runtime_; }

  void check_initialized() const;

  template <class Work>
  auto unlocked(const Work& work) {
    struct Relock {
      std::unique_lock<std::timed_mutex>& lock;
      ~Relock() { lock.lock(); }
    };
    lock_.unlock();
    const Relock relock{lock_};
    return work();
  }

  void wait(std::span<const OperationPtr> operations);

  /// The context, once it has room for another command.
  [[nodiscard]] Context& context_for_command(CALcontext handle);

  /// The command that this call is putting together. If the call fails before `issue`, the
  /// operations that have started are waited for after the lock has been let go.
  [[nodiscard]] Submission& submission() { return submission_; }
  [[nodiscard]] CALevent issue(CALcontext handle);

  /// As `EventQueue::poll`.
  [[nodiscard]] OperationPtr poll(CALcontext handle, CALevent event);

  /// Both let go of the lock for a while. The resource lives at least until the call ends.
  void add_mirror(Resource& resource, Mirror::Kind kind, std::shared_ptr<Device> device);
  Resource& map(CALresource handle);

  /// Keeps an object until the lock has been let go: dropping it may wait for the device.
  void drop_later(std::shared_ptr<const void> object) { dropped_.push_back(std::move(object)); }

  /// These end a handle and all that depends on it.
  void free_resource(CALresource handle);
  void destroy_context(CALcontext handle);
  void close_device(CALdevice handle);

 private:
  /// Refuses a call from a signal handler that has interrupted one, whose locks it would wait for.
  struct ReentryGuard {
    ReentryGuard();
    ReentryGuard(const ReentryGuard&) = delete;
    ~ReentryGuard();
  };

  ReentryGuard reentry_guard_;
  Runtime& runtime_;
  DropList dropped_;
  Submission submission_;
  std::unique_lock<std::timed_mutex> lock_;  ///< Last, so that it is let go first.
};

/// An entry point that needs calInit: runs `work(Call&)` under the lock.
template <class Work>
CALresult entry(const char* function, const Work& work) noexcept {
  return logged(function, [&] {
    Call call;
    call.check_initialized();
    return work(call);
  });
}

}  // namespace clferry::cal
