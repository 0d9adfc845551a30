#pragma once

#include "fixture.hpp"
#include "temporary_file.hpp"

#include <nlohmann/json.hpp>

#include <fstream>
#include <sstream>

namespace clferry::test {

class Traces : public EngineTest {
 protected:
  /// Ends the traced engine, which writes what is pending, and returns the file's bars.
  std::vector<nlohmann::json> bars() {
    engine = engine_with({});
    std::vector<nlohmann::json> found;
    for (const auto& event : nlohmann::json::parse(std::ifstream(file.path))) {
      if (event["ph"] == "X") found.push_back(event);
    }
    return found;
  }

  [[nodiscard]] std::string text() const {
    return (std::stringstream() << std::ifstream(file.path).rdbuf()).str();
  }

  void record_kernel(std::string_view name) const {
    const auto now = std::chrono::steady_clock::now();
    engine.record({Activity::Kind::kernel, now, now + std::chrono::microseconds(5)}, name);
  }

  TemporaryFile file;
  const std::string path = file.path.string();
};

}  // namespace clferry::test
