// upload, download and both: one copy, by kind of memory and size.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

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

/// Each sample is a lone copy, after a pause in which every thread has gone to sleep.
Comparison compare_lone_copies(Workbench& workbench, Direction direction, std::size_t bytes) {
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
              *pages = map_fresh_pages(bytes);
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
        return compare_lone_copies(workbench, way, bytes);
      });
    }
  }
  for (const std::size_t bytes : suite.sizes({kGiB})) {
    suite.add(case_name("download", "untouched", bytes),
              [=, &workbench] { return compare_fresh_downloads(workbench, bytes); });
  }
}

const Family kTransfers(add_transfers);

}  // namespace
}  // namespace clferry::bench
