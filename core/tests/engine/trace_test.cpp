// What the trace holds, and that writing it never harms the program.

#include "trace_fixture.hpp"

#include <map>
#include <set>
#include <thread>

namespace clferry::test {
namespace {

TEST_F(Traces, HoldEveryCopyAndKernelThatTheObserverSees) {
  std::map<std::string, std::size_t> observed;
  std::size_t uploaded = 0;
  engine = engine_with(
      {.path = PathMode::staged, .trace = path, .on_activity = [&](const Activity& activity) {
         EXPECT_LE(activity.start, activity.end);
         ++observed[std::string(to_string(activity.kind))];
         if (activity.kind == Activity::Kind::upload) uploaded += activity.bytes;
       }});
  Words words = pattern(300000);
  engine
      .stream({.inputs = {words}, .outputs = {words}, .max_chunk_elements = 100000}, launch_triple)
      .wait();
  EXPECT_EQ(observed["kernel"], 3U);
  EXPECT_EQ(uploaded, 1200000U);

  std::map<std::string, std::size_t> written;
  for (const auto& bar : bars()) ++written[bar["cat"]];
  written.erase("callback");
  EXPECT_EQ(written, observed);
}

TEST_F(Traces, NameKernelsNumberChunksAndTimeCallbacks) {
  engine = engine_with({.path = PathMode::staged, .trace = path});
  Words words = pattern(300000);
  const auto dawdle = [](const Progress&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  };
  engine
      .stream(
          {.inputs = {words}, .outputs = {words}, .max_chunk_elements = 100000, .progress = dawdle},
          launch_triple)
      .wait();

  std::map<std::string, std::set<int>> chunks;
  for (const auto& bar : bars()) {
    chunks[bar["cat"].get<std::string>() + "/" + bar["name"].get<std::string>()].insert(
        bar["args"].value("chunk", -1));
    if (bar["name"] == "progress") {
      EXPECT_GE(bar["dur"], 2000);
    }
  }
  for (const char* work : {"upload/upload", "kernel/triple", "download/download",
                           "host copy/host copy", "callback/compute", "callback/progress"}) {
    EXPECT_THAT(chunks[work], ::testing::ElementsAre(0, 1, 2)) << work;
  }
}

TEST_F(Traces, NameAFill) {
  engine = engine_with({.trace = path});
  engine.fill(engine.allocate(4096), 1.0F).wait();
  const auto written = bars();
  ASSERT_EQ(written.size(), 1U);
  EXPECT_EQ(written.front()["name"], "fill");
}

TEST_F(Traces, KeepAnyNameAsText) {
  engine = engine_with({.trace = path});
  record_kernel("a \"b\"\n\x01]]>\xff");
  const auto found = bars();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0]["name"], "a \"b\"\n\x01]]>\xEF\xBF\xBD");
  EXPECT_EQ(found[0]["dur"], 5.0);
}

TEST_F(Traces, ReachTheFileWhileTheProgramStandsStill) {
  engine = engine_with({.trace = path});
  for (const std::string name : {"first", "second"}) {
    record_kernel(name);
    for (int tries = 0; tries < 3000 && text().find(name) == std::string::npos; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    EXPECT_THAT(text(), ::testing::HasSubstr(name));
  }
  EXPECT_EQ(bars().size(), 2U);
}

TEST_F(Traces, NameAFileThatCannotBeOpened) {
  EXPECT_TRUE(rejects("CLFERRY_TRACE",
                      [] { return engine_with({.trace = "/no/such/folder/trace.json"}); }));
}

}  // namespace
}  // namespace clferry::test
