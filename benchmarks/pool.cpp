// pool: what pinned memory costs to get, from the pool and from the driver.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <algorithm>
#include <memory>
#include <optional>

namespace clferry::bench {
namespace {

/// A sample gets a pinned block, uploads one page through its end, and gives it back.
Comparison compare_blocks(Workbench& workbench, std::size_t bytes) {
  constexpr std::size_t kPageBytes = 4 * kKiB;
  const std::span source = workbench.host(Memory::ordinary).source;
  Comparison comparison;
  for (const Api api : workbench.apis()) {
    const auto run = [=, &link = workbench.link(api)](std::size_t position) {
      const std::shared_ptr<std::byte> block = link.allocate_pinned(bytes);
      const std::span page = std::span(block.get(), bytes).last(kPageBytes);
      std::copy_n(&source[position], kPageBytes, page.begin());
      link.upload(position, page);
    };
    const auto check = [api, &workbench](std::size_t position, std::size_t turn_bytes) {
      workbench.check_inbox(api, position, turn_bytes);
    };
    comparison.contenders.push_back(in_own_context(
        workbench, api,
        windowed(workbench, std::string(to_string(api)), kPageBytes, 1, run, check)));
  }
  return comparison;
}

/// A sample is the first upload of a new engine, whose pool is empty and whose threads are new.
Comparison compare_first_uploads(Workbench& workbench, std::size_t bytes) {
  const std::span source = workbench.host(Memory::ordinary).source;
  const Buffer inbox = workbench.device().inbox;
  const auto engine = std::make_shared<std::optional<Engine>>();
  const auto check = [&workbench](std::size_t position, std::size_t turn_bytes) {
    workbench.check_inbox(Api::opencl, position, turn_bytes);
  };
  Contender cold = windowed(
      workbench, "clferry", bytes, 1,
      [=](std::size_t position) {
        const BufferView part = engine->value().wrap(inbox.native()).slice(position, bytes);
        engine->value().upload(part, source.subspan(position, bytes)).wait();
      },
      [=](std::size_t position, std::size_t turn_bytes) {
        engine->reset();
        check(position, turn_bytes);
      });
  cold.prepare = [engine, next_window = cold.prepare, &shared = workbench.engine()] {
    *engine = Engine::attach(shared.context(), shared.device());
    next_window();
  };
  const Contender plain = windowed(
      workbench, "opencl", bytes, 1,
      [=, &link = workbench.link(Api::opencl)](std::size_t position) {
        link.upload(position, source.subspan(position, bytes));
      },
      check);
  return {.contenders = {cold, plain}, .bytes = bytes, .warm_up = false};
}

void add_pool(Suite& suite) {
  Workbench& workbench = suite.workbench();
  for (const std::size_t bytes : suite.sizes({64 * kKiB, 16 * kMiB})) {
    suite.add(case_name("pool", "block", bytes),
              [=, &workbench] { return compare_blocks(workbench, bytes); });
  }
  for (const std::size_t bytes : suite.sizes({4 * kMiB, 16 * kMiB, 64 * kMiB, 256 * kMiB})) {
    suite.add(case_name("pool", "first_upload", bytes),
              [=, &workbench] { return compare_first_uploads(workbench, bytes); });
  }
}

const Family kPool(add_pool);

}  // namespace
}  // namespace clferry::bench
