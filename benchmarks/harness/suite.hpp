#pragma once

// How a family of cases joins clferry_bench.

#include "harness/comparison.hpp"
#include "harness/workbench.hpp"

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace clferry::bench {

/// The cases of one run.
class Suite {
 public:
  /// `quick` asks for every check and no reliable time.
  Suite(Workbench& workbench, std::size_t max_bytes, bool quick);

  [[nodiscard]] Workbench& workbench() const { return workbench_; }
  [[nodiscard]] bool quick() const { return quick_; }

  /// Those of `wanted` that this run allows, with its largest size in place of the others.
  [[nodiscard]] std::vector<std::size_t> sizes(std::initializer_list<std::size_t> wanted) const;

  /// Adds a case. `set_up` runs only if the filter picks it, so allocate and build in there. An
  /// exception from it or from a contender fails the run, and no later case starts.
  ///
  /// The case's time is the subject's median. Its counters are `GBps`, and for each baseline
  /// `NAME_GBps` (or `NAME_us`) and `vs_NAME`, the baseline's time over the subject's.
  void add(const std::string& name, std::function<Comparison()> set_up);

  /// Says in the results' header that `what` was left out, and why.
  static void skip(const std::string& what, const std::string& reason);
  /// The same as text, for a run that has no results. Each line starts with a line break.
  static std::string& skipped();

  /// The first failure, with its case's name; empty if there was none.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  /// Lets every `Family` add its cases.
  void add_families();

 private:
  Workbench& workbench_;
  std::size_t max_bytes_;
  bool quick_;
  std::string failure_;
};

/// Defining one of these at namespace scope adds a family of cases.
struct Family {
  explicit Family(void (*add_cases)(Suite&));
};

/// A case's name, such as "upload/pinned/16MiB".
[[nodiscard]] std::string case_name(std::string_view job, std::string_view variant,
                                    std::size_t bytes);

}  // namespace clferry::bench
