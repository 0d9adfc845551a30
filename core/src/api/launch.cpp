#include "api/launch.hpp"

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "compute/fill.hpp"
#include "compute/launch.hpp"
#include "compute/launch_record.hpp"
#include "plan/launch_plan.hpp"

#include <boost/container/small_vector.hpp>

#include <bit>
#include <cstring>

namespace clferry {
namespace detail {
namespace {

/// A copy of a `KernelArgument`, which needs nothing of the caller's any more.
struct CapturedArgument {
  std::size_t bytes = 0;
  /// Empty for local memory and for a buffer.
  boost::container::small_vector<std::byte, 2 * sizeof(cl_ulong)> value = {};
  std::shared_ptr<Storage> storage = {};
  /// For a buffer or a `cl_mem` that is shared with a graphics API.
  std::shared_ptr<Ownership> ownership = {};
};

using CapturedArguments = std::vector<CapturedArgument>;

std::shared_ptr<Ownership> ownership_of(const KernelArgument& argument) {
  if (argument.value == nullptr || argument.bytes != sizeof(cl_mem)) return nullptr;
  cl_mem memory = nullptr;
  std::memcpy(&memory, argument.value, sizeof(cl_mem));
  return Ownership::of(memory);
}

CapturedArguments capture(cl_context context, std::span<const KernelArgument> arguments) {
  CapturedArguments captured;
  captured.reserve(arguments.size());
  for (const KernelArgument& argument : arguments) {
    CapturedArgument& copy = captured.emplace_back();
    copy.bytes = argument.buffer != nullptr ? sizeof(cl_mem) : argument.bytes;
    if (const auto* const value = static_cast<const std::byte*>(argument.value))
      copy.value.assign(value, value + argument.bytes);
    copy.ownership = ownership_of(argument);
    if (argument.buffer == nullptr) continue;
    if (const auto& state = Access::state(*argument.buffer)) {
      require_same_context(context, state->core->context(), "launch", "a Buffer argument");
      copy.storage = state->storage;
      copy.ownership = state->storage->ownership();
    } else {
      copy.value.resize(sizeof(cl_mem));  // A null pointer.
    }
  }
  return captured;
}

/// Some drivers crash on these mistakes. Not all of them tell how a kernel declares its arguments.
void check_kinds(const Core& core, cl_kernel kernel, const CapturedArguments& arguments) {
  std::uint64_t local_bytes = 0;
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const CapturedArgument& argument = arguments[index];
    if (!argument.storage && !argument.value.empty()) continue;
    cl_kernel_arg_address_qualifier space = 0;
    if (clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                           nullptr) != CL_SUCCESS) {
      return;
    }
    const bool is_local = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
    if (argument.storage && (is_local || space == CL_KERNEL_ARG_ADDRESS_PRIVATE))
      reject("launch: argument {} is a Buffer, but the kernel takes no global pointer there",
             index);
    if (!argument.storage && !is_local)
      reject("launch: argument {} is local memory, but the kernel takes no local pointer there",
             index);
    if (is_local) local_bytes += argument.bytes;
  }
  if (local_bytes == 0) return;
  const auto most = query<cl_ulong>(clGetDeviceInfo, core.device.info.id, CL_DEVICE_LOCAL_MEM_SIZE,
                                    "asking about the device");
  if (local_bytes > most)
    reject("launch: the arguments have {} bytes of local memory, but the device has {}",
           local_bytes, most);
}

void set_arguments(cl_kernel kernel, const CapturedArguments& arguments) {
  cl_uint index = 0;
  for (const CapturedArgument& argument : arguments) {
    const void* value = argument.value.empty() ? nullptr : argument.value.data();
    cl_mem memory = nullptr;
    if (argument.ownership) argument.ownership->require_requested("launch");
    if (argument.storage) {
      argument.storage->require_unmapped("launch");
      memory = argument.storage->native();
      value = &memory;
    }
    set_argument(kernel, index++, argument.bytes, value);
  }
}

using Ownerships = std::vector<std::shared_ptr<Ownership>>;

Ownerships ownerships_of(const CapturedArguments& arguments) {
  Ownerships shared;
  for (const CapturedArgument& argument : arguments) {
    if (argument.ownership) shared.push_back(argument.ownership);
  }
  return shared;
}

/// Starts commands of the engine's own on the compute queue. `name` has static storage. The
/// memory of `shared` must be acquired when they are enqueued, and stays so until they end.
Event start_commands(const std::shared_ptr<Core>& core, std::string_view name,
                     Launch::Commands commands, Ownerships shared, const WaitList& after) {
  std::shared_ptr<std::vector<Storage::Claim>> users;
  if (!shared.empty()) {
    users = std::make_shared<std::vector<Storage::Claim>>();
    commands = [name, users, shared = std::move(shared),
                enqueue = std::move(commands)](ComputeBatch& batch) {
      for (const auto& ownership : shared) users->push_back(Ownership::use(ownership, name));
      return enqueue(batch);
    };
  }
  const auto launch =
      std::make_shared<Launch>(core->compute, name, std::move(commands), prerequisites_of(after));
  if (users) launch->when_ended([users] { users->clear(); });
  launch->borrow_nothing();
  launch->try_early_start();
  return start(core, launch);
}

}  // namespace

Event launch(const Engine& engine, cl_kernel kernel, const NDRange& range,
             std::span<const KernelArgument> arguments, const WaitList& after) {
  const auto& core = Access::core(engine);
  const NDRange rounded = rounded_up(range);
  CapturedArguments captured = capture(core->context(), arguments);
  check_arguments(core->context(), kernel, captured.size(), [&] {
    check_kinds(*core, kernel, captured);
    set_arguments(kernel, captured);
  });
  if (is_empty(range)) return event_without_work(core, kNothingToCopy, prerequisites_of(after));
  Ownerships shared = ownerships_of(captured);
  auto commands = [&resources = core->compute, rounded, captured = std::move(captured),
                   kept = retained<cl::Kernel>(clRetainKernel, kernel, "retaining a kernel")](
                      ComputeBatch& batch) {
    LaunchRecord record(resources, batch);
    if (record.launch(kept(), rounded, [&] { set_arguments(kept(), captured); }) != CL_SUCCESS)
      record.rethrow();
    return true;
  };
  return start_commands(core, "a launch", std::move(commands), std::move(shared), after);
}

Event fill(const Engine& engine, const BufferView& destination, std::span<const std::byte> pattern,
           const WaitList& after) {
  const auto& core = Access::core(engine);
  if (!std::has_single_bit(pattern.size()) || pattern.size() > kLongestFillPatternBytes) {
    reject("fill: the value has {} bytes, but OpenCL fills only with a power of two up to {}",
           pattern.size(), kLongestFillPatternBytes);
  }
  if (destination.size() % pattern.size() != 0) {
    reject("fill: the destination's {} bytes are no whole number of {}-byte values",
           destination.size(), pattern.size());
  }
  if (destination.size() == 0)
    return event_without_work(core, kNothingToCopy, prerequisites_of(after));
  const BufferState& state = *Access::state(destination);
  require_same_context(core->context(), state.core->context(), "fill", "the buffer");
  state.storage->require_unmapped("fill");
  auto commands = [storage = state.storage, offset = Access::offset(destination),
                   bytes = destination.size(),
                   value = std::vector(pattern.begin(), pattern.end())](ComputeBatch& batch) {
    storage->require_unmapped("fill");
    enqueue_fill(batch, storage->native(), offset, bytes, value, /*is_traced=*/true);
    return true;
  };
  const std::shared_ptr<Ownership>& ownership = state.storage->ownership();
  return start_commands(core, "a fill", std::move(commands),
                        ownership ? Ownerships{ownership} : Ownerships{}, after);
}

cl_int launch_with(LaunchRecord* record, cl_kernel kernel, const NDRange& range,
                   std::span<const KernelArgument> arguments) {
  return LaunchRecord::required(record).launch(kernel, range, [&] {
    const CapturedArguments captured = capture(record->context(), arguments);
    for (const auto& ownership : ownerships_of(captured))
      std::ignore = Ownership::use(ownership, "launch");
    set_arguments(kernel, captured);
  });
}

}  // namespace detail

Event Engine::launch(cl_kernel kernel, const NDRange& range,
                     std::initializer_list<detail::KernelArgument> arguments,
                     const WaitList& after) const {
  return detail::launch(*this, kernel, range, arguments, after);
}

Event Engine::fill_bytes(const BufferView& destination, std::span<const std::byte> pattern,
                         const WaitList& after) const {
  return detail::fill(*this, destination, pattern, after);
}

void Chunk::watch(cl_event command) const {
  detail::LaunchRecord::required(record_).watch(command);
}

cl_int Chunk::launch_with(cl_kernel kernel,
                          std::initializer_list<detail::KernelArgument> arguments) const {
  return launch_with(kernel, {.global = {count}}, arguments);
}

cl_int Chunk::launch_with(cl_kernel kernel, const NDRange& range,
                          std::initializer_list<detail::KernelArgument> arguments) const {
  return detail::launch_with(record_, kernel, range, arguments);
}

}  // namespace clferry
