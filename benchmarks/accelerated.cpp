// accelerated: plain OpenCL calls under `clferry run --accelerate`. The baselines call the driver
// through its own table, which no loader or layer stands in front of.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <support/plain_opencl.hpp>
#include <support/system.hpp>

#include <CL/cl_icd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>

namespace clferry::bench {
namespace {

using support::check;

using Calls = cl_icd_dispatch;

/// The functions as a program links them, which lead through the accelerator.
constexpr Calls programs_calls() {
  Calls calls = {};
  calls.clCreateBuffer = clCreateBuffer;
  calls.clReleaseMemObject = clReleaseMemObject;
  calls.clEnqueueCopyBuffer = clEnqueueCopyBuffer;
  calls.clEnqueueMapBuffer = clEnqueueMapBuffer;
  calls.clEnqueueReadBuffer = clEnqueueReadBuffer;
  calls.clEnqueueUnmapMemObject = clEnqueueUnmapMemObject;
  calls.clEnqueueWriteBuffer = clEnqueueWriteBuffer;
  return calls;
}

constexpr Calls kProgramsCalls = programs_calls();

/// Every object of an installable driver starts with a pointer to the driver's own table.
const Calls& drivers_calls(const Engine& engine) {
  return **reinterpret_cast<Calls**>(engine.context());
}

/// One sample's work: `host` and the same part of `buffer`, which starts at `position`.
struct Move {
  const Calls& calls;
  cl_context context;
  cl_command_queue queue;
  cl_mem buffer;
  std::size_t position;
  std::span<std::byte> host;
};

/// One way for a program to move bytes.
struct Way {
  std::string name;
  Direction direction;
  std::function<void(const Move&)> enqueue;
  /// Whether the same calls on pinned memory are a baseline too.
  bool has_pinned_baseline = false;
};

Way single_copy(std::string name, Direction direction, cl_bool blocking) {
  const auto enqueue = [=](const Move& move) {
    const auto with = [&](auto function) {
      return function(move.queue, move.buffer, blocking, move.position, move.host.size(),
                      move.host.data(), 0, nullptr, nullptr);
    };
    check(direction == Direction::upload ? with(move.calls.clEnqueueWriteBuffer)
                                         : with(move.calls.clEnqueueReadBuffer),
          "a copy");
  };
  return {std::move(name), direction, enqueue, /*has_pinned_baseline=*/true};
}

Way run_of_writes(std::string name, std::size_t piece_bytes) {
  return {std::move(name), Direction::upload, [=](const Move& move) {
            for (std::size_t offset = 0; offset < move.host.size(); offset += piece_bytes) {
              check(move.calls.clEnqueueWriteBuffer(
                        move.queue, move.buffer, CL_FALSE, move.position + offset,
                        std::min(piece_bytes, move.host.size() - offset), &move.host[offset], 0,
                        nullptr, nullptr),
                    "clEnqueueWriteBuffer");
            }
          }};
}

/// The copy within the device stands for the kernel that first uses the new buffer.
Way creation(std::string name, cl_mem_flags flags) {
  return {std::move(name), Direction::upload, [=](const Move& move) {
            cl_int status = CL_SUCCESS;
            cl_mem created = move.calls.clCreateBuffer(move.context, flags, move.host.size(),
                                                       move.host.data(), &status);
            check(status, "clCreateBuffer");
            status =
                move.calls.clEnqueueCopyBuffer(move.queue, created, move.buffer, 0, move.position,
                                               move.host.size(), 0, nullptr, nullptr);
            clFinish(move.queue);
            move.calls.clReleaseMemObject(created);
            check(status, "clEnqueueCopyBuffer");
          }};
}

Way mapping(std::string name, Direction direction) {
  return {std::move(name), direction, [=](const Move& move) {
            const bool is_upload = direction == Direction::upload;
            cl_int status = CL_SUCCESS;
            void* mapped = move.calls.clEnqueueMapBuffer(
                move.queue, move.buffer, CL_TRUE,
                is_upload ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, move.position,
                move.host.size(), 0, nullptr, nullptr, &status);
            check(status, "clEnqueueMapBuffer");
            std::memcpy(is_upload ? mapped : move.host.data(),
                        is_upload ? move.host.data() : mapped, move.host.size());
            check(move.calls.clEnqueueUnmapMemObject(move.queue, move.buffer, mapped, 0, nullptr,
                                                     nullptr),
                  "clEnqueueUnmapMemObject");
          }};
}

Comparison compare_way(Workbench& workbench, const Way& way, std::size_t bytes) {
  const Engine& engine = workbench.engine();
  const bool is_upload = way.direction == Direction::upload;
  const Buffer buffer = is_upload ? workbench.device().inbox : workbench.device().outbox;
  const support::Shared<cl_command_queue> queue =
      support::create_queue(engine.context(), engine.device());
  Comparison comparison = {.bytes = bytes, .samples_per_turn = workbench.samples_per_turn(bytes)};

  const auto add = [&](const char* name, const Calls& calls, Memory memory) {
    const HostArena host = workbench.host(memory, Api::opencl);
    const auto run = [=, &calls, context = engine.context()](std::size_t position) {
      way.enqueue({calls, context, queue.get(), buffer.native(), position,
                   (is_upload ? host.source : host.destination).subspan(position, bytes)});
      check(clFinish(queue.get()), "clFinish");
    };
    comparison.contenders.push_back(
        windowed(workbench, name, bytes, comparison.samples_per_turn, run,
                 copy_check(workbench, Api::opencl, host, way.direction)));
  };
  add("clferry", kProgramsCalls, Memory::ordinary);
  add("opencl", drivers_calls(engine), Memory::ordinary);
  if (way.has_pinned_baseline) add("pinned", drivers_calls(engine), Memory::pinned);
  return comparison;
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

  const auto contender = [&](const char* name, const Calls& calls) -> Contender {
    const auto refused = std::make_shared<std::size_t>();
    return {.name = name,
            .run =
                [=, write = calls.clEnqueueWriteBuffer](std::size_t) {
                  for (std::size_t call = 0; call < kCalls; ++call) {
                    *refused += write(queue.get(), inbox.native(), CL_FALSE, 0, kKiB, source.data(),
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
  const auto add = [&](const std::string& job, const Way& way,
                       std::initializer_list<std::size_t> sizes) {
    for (const std::size_t bytes : suite.sizes(sizes)) {
      suite.add(case_name(job, way.name, bytes),
                [=, &workbench] { return compare_way(workbench, way, bytes); });
    }
  };
  const Way write = single_copy("write", Direction::upload, CL_TRUE);
  const Way read = single_copy("read", Direction::download, CL_TRUE);
  const Way copy_host_ptr = creation("copy_host_ptr", CL_MEM_COPY_HOST_PTR);
  for (const Way& way :
       {write, read, single_copy("non_blocking_write", Direction::upload, CL_FALSE),
        single_copy("non_blocking_read", Direction::download, CL_FALSE)}) {
    add("accelerated", way, {2 * kMiB, 16 * kMiB, kGiB});
  }
  add("accelerated", copy_host_ptr, {2 * kMiB});
  // scripts/measure runs these again on two cores.
  for (Way way : {write, read, copy_host_ptr, run_of_writes("run_of_1MiB_writes", kMiB),
                  run_of_writes("run_of_256KiB_writes", 256 * kKiB),
                  run_of_writes("run_of_64KiB_writes", 64 * kKiB),
                  creation("use_host_ptr", CL_MEM_USE_HOST_PTR),
                  mapping("map_up", Direction::upload), mapping("map_down", Direction::download)}) {
    way.has_pinned_baseline = false;
    add("accelerated/cores/" + std::to_string(support::usable_cores()), way, {256 * kMiB});
  }
  suite.add("accelerated/passed_on/1000_calls",
            [&workbench] { return compare_passed_calls(workbench); });
}

const Family kAccelerated(add_accelerated);

}  // namespace
}  // namespace clferry::bench
