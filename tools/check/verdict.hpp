#pragma once

// From what was read and measured to what it means. Pure, so that it can be tested on machines
// that are only described.

#include "result.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace clferry::check {

enum class Health {
  healthy,         ///< The link was read, is at its best, and is filled.
  no_fault_found,  ///< There is no link to judge, or the system does not tell what it is.
  slow,
  failed,
};

[[nodiscard]] std::string_view to_string(Health health);

struct Finding {
  /// A fixed name for programs, such as "narrow_link".
  std::string_view id;
  /// Whether speed is being lost that the user may be able to get back.
  bool is_fault;
  std::string observation;
  std::string advice = {};
};

struct Verdict {
  Health health;
  std::vector<Finding> findings;
};

[[nodiscard]] Verdict judge(const Result& result);

}  // namespace clferry::check
