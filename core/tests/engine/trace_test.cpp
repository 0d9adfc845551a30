// What the trace holds, and that writing it never harms the program.

#include "fixture.hpp"

#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <thread>

namespace clferry::test {
namespace {

class Traces : public EngineTest {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  /// Ends the traced engine, which writes what is pending, and returns the file's bars.
  std::vector<nlohmann::json> bars() {
    engine = engine_with({});
    std::vector<nlohmann::json> found;
    for (const auto& event : nlohmann::json::parse(std::ifstream(path))) {
      if (event["ph"] == "X") found.push_back(event);
    }
    return found;
  }

  [[nodiscard]] std::string text() const {
    return (std::stringstream() << std::ifstream(path).rdbuf()).str();
  }

  void record_kernel(std::string_view name) const {
    const auto now = std::chrono::steady_clock::now();
    engine.record({Activity::Kind::kernel, now, now + std::chrono::microseconds(5)}, name);
  }

  /// A process keeps its traces open by name, so each needs a descriptor that no test has had.
  static std::string name_of(int descriptor) {
    static int next = 500;
    return "/dev/fd/" + std::to_string(dup2(descriptor, next++));
  }

  const std::string path = ::testing::TempDir() + "clferry-" + std::to_string(getpid()) +
                           ::testing::UnitTest::GetInstance()->current_test_info()->name();
};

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

TEST_F(Traces, LeaveAFileThatAnotherProcessIsWritingAlone) {
  const std::string own = path + "." + std::to_string(getpid());
  std::ofstream(path) << "[42]";
  const int holder = open(path.c_str(), O_RDONLY);
  ASSERT_EQ(flock(holder, LOCK_EX), 0);
  engine_with({.trace = path});
  close(holder);
  EXPECT_EQ(text(), "[42]");
  EXPECT_EQ(nlohmann::json::parse(std::ifstream(own))[0]["args"]["name"], engine.info().name);
  std::filesystem::remove(own);
}

TEST_F(Traces, AddToALogThatTheProcessWasHanded) {
  std::ofstream(path) << "an earlier line\n";
  const int log = open(path.c_str(), O_WRONLY | O_APPEND);
  const int standard_error = dup(STDERR_FILENO);
  dup2(log, STDERR_FILENO);
  engine_with({.trace = "/dev/stderr"});
  dup2(standard_error, STDERR_FILENO);
  engine_with({.trace = name_of(log)});
  close(standard_error);
  close(log);
  EXPECT_THAT(text(),
              ::testing::MatchesRegex("an earlier line\n(\\[\n[^\n]*process_name[^\n]*\n){2}"));
}

TEST_F(Traces, EndWithAWarningAtAClosedPipe) {
  std::array<int, 2> ends = {};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  ::testing::internal::CaptureStderr();
  engine = engine_with({.trace = name_of(ends[1])});
  const Words words = pattern(1000);
  EXPECT_EQ(contents(filled(words)), words);
  engine = engine_with({});
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              ::testing::HasSubstr("the trace ends here: Broken pipe"));
  close(ends[1]);
}

TEST_F(Traces, DropEventsRatherThanWaitForAPipeThatNobodyReads) {
  std::array<int, 2> ends = {};
  ASSERT_EQ(pipe(ends.data()), 0);
  ::testing::internal::CaptureStderr();
  engine = engine_with({.trace = name_of(ends[1])});
  const std::string long_name(100000, 'k');
  for (int count = 0; count < 700; ++count) record_kernel(long_name);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("events are dropped"));
  for (const int end : ends) close(end);
}

}  // namespace
}  // namespace clferry::test
