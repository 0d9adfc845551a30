// Traces that go to files which are in use.

#include "trace_fixture.hpp"

namespace clferry::test {
namespace {

TEST_F(Traces, LeaveAFileThatIsOpenForWritingAlone) {
  const auto own = std::filesystem::path(file.path) += "." + std::to_string(process_id());
  std::ofstream holder(file.path);
  holder << "[42]" << std::flush;
  engine_with({.trace = path});
  EXPECT_EQ(text(), "[42]");
  EXPECT_EQ(nlohmann::json::parse(std::ifstream(own))[0]["args"]["name"], engine.info().name);
  std::filesystem::remove(own);
}

}  // namespace
}  // namespace clferry::test
