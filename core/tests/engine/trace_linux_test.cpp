// Traces that go to locked files, inherited descriptors and pipes.

#include "trace_fixture.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>

namespace clferry::test {
namespace {

/// A process keeps its traces open by name, so each needs a descriptor that no test has had.
std::string name_of(int descriptor) {
  static int next = 500;
  return "/dev/fd/" + std::to_string(dup2(descriptor, next++));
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
