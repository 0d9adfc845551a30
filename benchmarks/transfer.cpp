// upload, download and both: one copy, by kind of memory and size. in_a_row: 4,096 small uploads.
// cores: a large copy on the cores that the process may use.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <support/plain_opencl.hpp>
#include <support/system.hpp>

#include <chrono>
#include <memory>
#include <thread>

namespace clferry::bench {
namespace {

Comparison compare_copies(Workbench& workbench, Direction direction, Memory memory,
                          std::size_t bytes) {
  Comparison comparison = {.bytes = direction == Direction::both ? 2 * bytes : bytes,
                           .samples_per_turn = workbench.samples_per_turn(bytes)};
  for (const Api api : workbench.apis()) {
    comparison.contenders.push_back(
        copier(workbench, std::string(to_string(api)), api, memory, direction, bytes));
  }
  if (memory == Memory::ordinary) {
    comparison.contenders.push_back(
        copier(workbench, "pinned", Api::opencl, Memory::pinned, direction, bytes));
    report_staging(comparison, workbench.engine());
  }
  return comparison;
}

/// Each sample is a single copy, after a pause in which every thread has gone to sleep.
Comparison compare_after_idle(Workbench& workbench, Direction direction, std::size_t bytes) {
  Comparison comparison = {.bytes = bytes, .rounds_factor = bytes < 64 * kKiB ? 6U : 1U};
  for (const Api api : workbench.apis()) {
    Contender& contender = comparison.contenders.emplace_back(
        copier(workbench, std::string(to_string(api)), api, Memory::ordinary, direction, bytes, 1));
    contender.prepare = [prepare = contender.prepare] {
      prepare();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    };
  }
  return comparison;
}

/// Each sample downloads into pages that nothing has touched, so it pays for the page faults.
Comparison compare_fresh_downloads(Workbench& workbench, std::size_t bytes) {
  Comparison comparison = {.bytes = bytes, .warm_up = false};
  const auto pages = std::make_shared<std::shared_ptr<std::byte>>();
  for (const Api api : workbench.apis()) {
    Link& link = workbench.link(api);
    comparison.contenders.push_back({
        .name = std::string(to_string(api)),
        .prepare =
            [=, &workbench] {
              workbench.switch_to(api);
              *pages = support::map_fresh_pages(bytes);
            },
        .run =
            [=, &link](std::size_t) {
              link.download({pages->get(), bytes}, 0);
            },
        .check =
            [=] {
              expect_random({pages->get(), bytes});
              pages->reset();
            },
    });
  }
  return comparison;
}

/// The same job as `compare_copies`, named after the number of cores that the process may use, so
/// that runs under `taskset` add up to a curve.
Comparison compare_on_these_cores(Workbench& workbench, Direction direction, std::size_t bytes) {
  Comparison comparison = compare_copies(workbench, direction, Memory::ordinary, bytes);
  // On few cores, the engine first times its paths against each other.
  comparison.warm_up_turns = 6;
  return comparison;
}

/// A sample starts many small uploads, and then waits for them all.
Comparison compare_upload_runs(Workbench& workbench, Memory memory, std::size_t bytes) {
  const std::size_t count = std::min<std::size_t>(4096, workbench.arena_bytes() / bytes);
  const Buffer inbox = workbench.device().inbox;
  const Engine& engine = workbench.engine();
  const auto with_engine = [=, &engine, source = workbench.host(memory).source](std::size_t start) {
    std::vector<Event> events;
    events.reserve(count);
    for (std::size_t at = start; events.size() < count; at += bytes)
      events.push_back(engine.upload(inbox.slice(at, bytes), source.subspan(at, bytes)));
    for (const Event& event : events) event.wait();
  };
  const support::Shared<cl_command_queue> queue =
      support::create_queue(engine.context(), engine.device());
  const auto plain = [=, source = workbench.host(memory, Api::opencl).source](std::size_t start) {
    for (std::size_t at = start; at < start + count * bytes; at += bytes) {
      support::check(clEnqueueWriteBuffer(queue.get(), inbox.native(), CL_FALSE, at, bytes,
                                          &source[at], 0, nullptr, nullptr),
                     "clEnqueueWriteBuffer");
    }
    support::check(clFinish(queue.get()), "clFinish");
  };
  const auto check = [&workbench](std::size_t position, std::size_t turn_bytes) {
    workbench.check_inbox(Api::opencl, position, turn_bytes);
  };
  return {.contenders = {windowed(workbench, "clferry", count * bytes, 1, with_engine, check),
                         windowed(workbench, "opencl", count * bytes, 1, plain, check)},
          .bytes = count * bytes};
}

void add_transfers(Suite& suite) {
  Workbench& workbench = suite.workbench();
  const auto add = [&](std::string_view job, Direction direction,
                       std::initializer_list<std::size_t> sizes) {
    for (const Memory memory : {Memory::pinned, Memory::ordinary}) {
      for (const std::size_t bytes : suite.sizes(sizes)) {
        suite.add(case_name(job, to_string(memory), bytes),
                  [=, &workbench] { return compare_copies(workbench, direction, memory, bytes); });
      }
    }
  };
  const auto every_size = {4 * kKiB, 16 * kKiB, 64 * kKiB, 256 * kKiB, 512 * kKiB, kMiB,
                           2 * kMiB, 4 * kMiB,  16 * kMiB, 64 * kMiB,  256 * kMiB, kGiB};
  add("upload", Direction::upload, every_size);
  add("download", Direction::download, every_size);
  add("both", Direction::both, {16 * kMiB, kGiB});
  for (const auto& [job, direction] :
       {std::pair{"upload", Direction::upload}, {"download", Direction::download}}) {
    for (const std::size_t bytes : suite.sizes({4 * kKiB, 512 * kKiB, kMiB, 4 * kMiB})) {
      suite.add(case_name(job, "after_idle", bytes), [&workbench, way = direction, bytes] {
        return compare_after_idle(workbench, way, bytes);
      });
    }
  }
  for (const Memory memory : {Memory::pinned, Memory::ordinary}) {
    for (const std::size_t bytes : suite.sizes({4 * kKiB, 64 * kKiB})) {
      suite.add(case_name("in_a_row", to_string(memory), bytes),
                [=, &workbench] { return compare_upload_runs(workbench, memory, bytes); });
    }
  }
  for (const std::size_t bytes : suite.sizes({kGiB})) {
    const std::string job = "cores/" + std::to_string(support::usable_cores());
    suite.add(case_name(job, "upload", bytes), [=, &workbench] {
      return compare_on_these_cores(workbench, Direction::upload, bytes);
    });
    suite.add(case_name(job, "download", bytes), [=, &workbench] {
      return compare_on_these_cores(workbench, Direction::download, bytes);
    });
    suite.add(case_name("download", "untouched", bytes),
              [=, &workbench] { return compare_fresh_downloads(workbench, bytes); });
  }
}

const Family kTransfers(add_transfers);

}  // namespace
}  // namespace clferry::bench
