// accelerated: plain OpenCL calls under `clferry run --accelerate`. The twins call the driver
// through its own table, which no loader or layer stands in front of.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <support/plain_opencl.hpp>

#include <CL/cl_icd.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <utility>

namespace clferry::bench {
namespace {

using support::check;

struct Calls {
  decltype(&clEnqueueWriteBuffer) write;
  decltype(&clEnqueueReadBuffer) read;
};

constexpr Calls kProgramsCalls = {clEnqueueWriteBuffer, clEnqueueReadBuffer};

/// Every object of an installable driver starts with a pointer to that table.
Calls drivers_calls(const Engine& engine) {
  const cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(engine.context());
  return {table.clEnqueueWriteBuffer, table.clEnqueueReadBuffer};
}

Comparison compare_copies(Workbench& workbench, Direction direction, cl_bool blocking,
                          std::size_t bytes) {
  const Engine& engine = workbench.engine();
  const DeviceArena device = workbench.device();
  const support::Shared<cl_command_queue> queue =
      support::create_queue(engine.context(), engine.device());
  const std::size_t samples = workbench.samples_per_turn(bytes);

  const auto contender = [&](const char* name, Calls calls, Memory memory) {
    const HostArena host = workbench.host(memory, Api::opencl);
    const auto run = [=](std::size_t position) {
      check(direction == Direction::upload
                ? calls.write(queue.get(), device.inbox.native(), blocking, position, bytes,
                              &host.source[position], 0, nullptr, nullptr)
                : calls.read(queue.get(), device.outbox.native(), blocking, position, bytes,
                             &host.destination[position], 0, nullptr, nullptr),
            "a copy");
      check(clFinish(queue.get()), "clFinish");
    };
    return windowed(workbench, name, bytes, samples, run,
                    copy_check(workbench, Api::opencl, host, direction));
  };
  return {.contenders = {contender("clferry", kProgramsCalls, Memory::ordinary),
                         contender("opencl", drivers_calls(engine), Memory::ordinary),
                         contender("pinned", drivers_calls(engine), Memory::pinned)},
          .bytes = bytes,
          .samples_per_turn = samples};
}

/// What the layer adds to a call that it passes on. A sample is a thousand writes with a malformed
/// wait list, which the driver refuses at once, so that its own time does not drown the layer's.
Comparison compare_passed_calls(Workbench& workbench) {
  constexpr std::size_t kCalls = 1000;
  const Engine& engine = workbench.engine();
  const Buffer inbox = workbench.device().inbox;
  const std::span source = workbench.host(Memory::ordinary).source;
  const support::Shared<cl_command_queue> queue =
      support::create_queue(engine.context(), engine.device());

  const auto contender = [&](const char* name, Calls calls) -> Contender {
    const auto refused = std::make_shared<std::size_t>();
    return {.name = name,
            .run =
                [=](std::size_t) {
                  for (std::size_t call = 0; call < kCalls; ++call) {
                    *refused +=
                        calls.write(queue.get(), inbox.native(), CL_FALSE, 0, kKiB, source.data(),
                                    1, nullptr, nullptr) == CL_INVALID_EVENT_WAIT_LIST;
                  }
                },
            .check =
                [=] {
                  if (std::exchange(*refused, 0) != kCalls) {
                    throw std::runtime_error("a malformed call was not refused");
                  }
                }};
  };
  return {.contenders = {contender("clferry", kProgramsCalls),
                         contender("opencl", drivers_calls(engine))}};
}

void add_accelerated(Suite& suite) {
  const char* layers = std::getenv("OPENCL_LAYERS");
  if (layers == nullptr ||
      std::string_view(layers).find("clferry_accelerator") == std::string::npos) {
    return Suite::skip("accelerated", "these cases need 'clferry run --accelerate'");
  }
  Workbench& workbench = suite.workbench();
  const auto add = [&](std::string_view variant, Direction direction, cl_bool blocking) {
    for (const std::size_t bytes : suite.sizes({2 * kMiB, 16 * kMiB, kGiB})) {
      suite.add(case_name("accelerated", variant, bytes),
                [=, &workbench] { return compare_copies(workbench, direction, blocking, bytes); });
    }
  };
  add("write", Direction::upload, CL_TRUE);
  add("read", Direction::download, CL_TRUE);
  add("non_blocking_write", Direction::upload, CL_FALSE);
  add("non_blocking_read", Direction::download, CL_FALSE);
  suite.add("accelerated/passed_on/1000_calls",
            [&workbench] { return compare_passed_calls(workbench); });
}

const Family kAccelerated(add_accelerated);

}  // namespace
}  // namespace clferry::bench
