#include "comparison.hpp"

#include "difference.hpp"
#include "replacement.hpp"
#include "report.hpp"

#include <boost/align/align_up.hpp>

#include <algorithm>
#include <vector>

namespace clferry::cal {
namespace {

/// One resource of the launch, under however many names.
struct Operand {
  const Resource* resource = nullptr;
  bool is_on_host = false;
  const il::Binding* written_as = nullptr;  ///< Null if neither kernel may write it.
  KernelBuffer for_il = {};
  KernelBuffer for_replacement = {};  ///< The same buffer, unless it is written.
};

void copy_contents(const Engine& engine, Operand& operand) {
  const std::size_t bytes =
      boost::alignment::align_up(operand.resource->layout().bytes(), sizeof(cl_uint4));
  operand.for_il = operand.for_replacement = KernelBuffer(engine.allocate(bytes));
  if (operand.is_on_host) {
    engine.upload(operand.for_il, operand.resource->host()).wait();
  } else {
    engine.copy(operand.for_il, operand.resource->buffer()).wait();
  }
  if (operand.written_as == nullptr) return;
  operand.for_replacement = KernelBuffer(engine.allocate(bytes));
  engine.copy(operand.for_replacement, operand.for_il).wait();
}

/// Gives the kernel's time on the device.
std::chrono::nanoseconds run_alone(Device& device, const Dispatch& dispatch, BoundBuffers buffers) {
  KernelTiming timing;
  const auto commands = [&](cl_command_queue queue, cl_event* last) {
    const cl_int status =
        dispatch.kernel->enqueue(queue, dispatch.range, dispatch.arguments, buffers, last);
    if (status == CL_SUCCESS) timing.watch(*last);
    return status;
  };
  device.timed_engine().enqueue(commands).wait();
  return timing.duration().value_or(std::chrono::nanoseconds());
}

void compare_results(const Engine& engine, const Operand& operand, ComparisonResult& result) {
  Layout layout = operand.resource->layout();
  // An output has only its pixels, while other bindings can reach the padding of the rows.
  if (operand.written_as->kind != il::BindingKind::output) layout.width = layout.pitch;
  std::vector<std::byte> expected(operand.for_il.size()), actual(expected.size());
  engine.download(expected, operand.for_il).wait();
  engine.download(actual, operand.for_replacement).wait();

  const Difference difference = find_difference(layout, expected, actual);
  result.has_close_floats |= difference.has_close_floats;
  if (difference.elements == 0 || !result.difference.empty()) return;
  result.difference = fmt::format(
      "{} at x {}, y {} is {} from the IL and {} from the file; {} of its elements {}",
      operand.written_as->name, difference.x, difference.y, difference.expected, difference.actual,
      difference.elements, difference.elements == 1 ? "differs" : "differ");
}

}  // namespace

void compare_with_replacement(Call& call, const std::shared_ptr<Device>& device,
                              const il::Interface& interface, const Dispatch& dispatch,
                              std::span<Resource* const> resources) {
  const Replacement& replacement = *dispatch.compared->replacement;
  std::vector<Operand> operands;
  const auto operand_of = [&](const Resource* resource) {
    return std::ranges::find(operands, resource, &Operand::resource);
  };
  std::vector<OperationPtr> pending;
  for (std::size_t i = 0; i < resources.size(); ++i) {
    Resource* const resource = resources[i];
    if (resource == nullptr) continue;
    if (operand_of(resource) == operands.end()) {
      call.drop_later(resource->shared_from_this());
      resource->update_buffer();
      resource->collect_pending(pending);
      operands.push_back({resource, resource->on_host()});
    }
    if (interface.bindings[i].written || replacement.may_write(i))
      operand_of(resource)->written_as = &interface.bindings[i];
  }

  call.drop_later(device);
  call.wait(pending);
  call.unlocked([&] {
    // The buffers belong to this scope, so that they are freed without the lock.
    std::vector<Operand> copies = operands;
    std::vector<const KernelBuffer*> for_il(resources.size()), for_replacement(resources.size());
    for (Operand& operand : copies) {
      copy_contents(device->engine(), operand);
      for (std::size_t i = 0; i < resources.size(); ++i) {
        if (resources[i] != operand.resource) continue;
        for_il[i] = &operand.for_il;
        for_replacement[i] = &operand.for_replacement;
      }
    }
    ComparisonResult result;
    result.il_time = run_alone(*device, dispatch, for_il);
    result.replacement_time = run_alone(*device, dispatch.compared->dispatch, for_replacement);
    for (const Operand& operand : copies) {
      if (operand.written_as != nullptr) compare_results(device->engine(), operand, result);
    }
    report_comparison(replacement.file(), result);
  });
}

}  // namespace clferry::cal
