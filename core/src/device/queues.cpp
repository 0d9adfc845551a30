#include "device/queues.hpp"

#include <algorithm>

namespace clferry::detail {
namespace {

void check_host_queue(cl_command_queue queue, cl_context context, cl_device_id device) {
  constexpr std::string_view kWhat = "asking about Options::compute_queue";
  if (query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, kWhat) != context ||
      query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, kWhat) != device) {
    reject(
        "Options::compute_queue belongs to another context or device; give Engine::attach the "
        "queue's own");
  }
  if ((query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES,
                                          kWhat) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    reject("Options::compute_queue is an out-of-order queue; the engine needs an in-order one");
  }
}

/// Where one queue is all that is safe, kernels on the host's would run beside our copies.
HostQueue usable(HostQueue host, cl_context context, cl_device_id device, bool single) {
  if (host.queue == nullptr) return {};
  check_host_queue(host.queue, context, device);
  return single ? HostQueue{} : std::move(host);
}

}  // namespace

Queues::Queues(cl_context context, cl_device_id device, bool single, bool profiling, HostQueue host)
    : context_(context),
      device_(device),
      single_(single),
      profiling_(profiling),
      host_(usable(std::move(host), context, device, single)) {
  if (host_.queue != nullptr) {
    host_queue_ =
        retained<cl::CommandQueue>(clRetainCommandQueue, host_.queue, "retaining a queue");
  }
  by_role_.fill(create());
  if (!single) std::generate(by_role_.begin() + 1, by_role_.end(), [this] { return create(); });
  compute_ = host_.queue;
  if (compute_ == nullptr) compute_ = single ? by_role_[0] : create();
}

void Queues::add_alternate_queues() {
  if (single_) return;
  upload_alternate_.queue = create();
  download_alternate_.queue = create();
}

cl_command_queue Queues::next_for(QueueRole role) const noexcept {
  if (role != QueueRole::upload && role != QueueRole::download) return (*this)[role];
  const Alternate& alternate = role == QueueRole::upload ? upload_alternate_ : download_alternate_;
  return alternate.queue != nullptr && alternate.turns++ % 2 == 1 ? alternate.queue : (*this)[role];
}

cl_command_queue Queues::create() {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(
      clCreateCommandQueue(context_, device_, profiling_ ? CL_QUEUE_PROFILING_ENABLE : 0, &status));
  check(status, "creating a command queue");
  const std::lock_guard lock(mutex_);
  return created_.emplace_back(std::move(queue))();
}

bool Queues::may_share(const Client& client) const {
  if (client.spare_ != nullptr) return false;
  // The single queue is never seen outside a callback, and no callback waits for its own work.
  if (single_) return exported_.size() == exported_.count(client.work_);
  // Two callbacks at once would interleave their commands, unless the host's lock orders them.
  return exported_.empty() && (sharing_threads_.empty() || computes_on_host_queue());
}

bool Queues::try_share(const Client& client) {
  if (computes_on_host_queue() && host_.acquire) {
    if (const std::lock_guard lock(mutex_); !may_share(client)) return false;
    host_.acquire();
  }
  {
    const std::lock_guard lock(mutex_);
    if (may_share(client)) {
      sharing_threads_.push_back(std::this_thread::get_id());
      return true;
    }
  }
  if (computes_on_host_queue() && host_.acquire && host_.release) host_.release();
  return false;
}

cl_command_queue Queues::spare_for(Client& client) {
  if (const std::lock_guard lock(mutex_); client.spare_ == nullptr && !spares_.empty()) {
    client.spare_ = spares_.back();
    spares_.pop_back();
  }
  if (client.spare_ == nullptr) client.spare_ = create();
  return client.spare_;
}

Queues::Client::~Client() {
  if (spare_ == nullptr) return;
  const std::lock_guard lock(queues_.mutex_);
  queues_.spares_.push_back(spare_);
}

Queues::Lock::Lock(Client& client)
    : queues_(client.queues_),
      queue_(queues_.try_share(client) ? queues_.compute_ : queues_.spare_for(client)) {}

Queues::Lock::~Lock() {
  if (queue_ != queues_.compute_) return;
  {
    const std::lock_guard lock(queues_.mutex_);
    auto& threads = queues_.sharing_threads_;
    threads.erase(std::find(threads.begin(), threads.end(), std::this_thread::get_id()));
  }
  queues_.unlocked_.notify_all();
  if (queues_.computes_on_host_queue() && queues_.host_.release) queues_.host_.release();
}

bool Queues::begin_export(const void* work) {
  std::unique_lock lock(mutex_);
  exported_.insert(work);
  const auto own_locks = [this] {
    return static_cast<std::size_t>(
        std::count(sharing_threads_.begin(), sharing_threads_.end(), std::this_thread::get_id()));
  };
  if (!computes_on_host_queue()) return !single_ || own_locks() == 0;
  // A callback that is enqueueing on the host's queue must get in ahead of the caller's wait.
  if (own_locks() == 0) unlocked_.wait(lock, [this] { return sharing_threads_.empty(); });
  return true;
}

void Queues::end_export(const void* work) noexcept {
  const std::lock_guard lock(mutex_);
  exported_.erase(exported_.find(work));
}

}  // namespace clferry::detail
