// The `main` of every GoogleTest program. GoogleTest's own reports success when nothing was tested.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>

int main(int argc, char** argv) {
  constexpr int kSkippedStatus = 77;
  testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  const testing::UnitTest& run = *testing::UnitTest::GetInstance();
  // Listing the tests, or printing the help, does not start a run.
  if (status != 0 || run.start_timestamp() == 0) return status;
  if (run.test_to_run_count() == 0) {
    std::printf("Failed: no test matches the filter \"%s\".\n", GTEST_FLAG_GET(filter).c_str());
    return 1;
  }
  if (run.successful_test_count() > 0) return 0;

  for (int suite = 0; suite < run.total_test_suite_count(); ++suite) {
    for (int test = 0; test < run.GetTestSuite(suite)->total_test_count(); ++test) {
      const testing::TestResult& result = *run.GetTestSuite(suite)->GetTestInfo(test)->result();
      if (result.total_part_count() == 0) continue;
      std::printf("Skipped: %s\n", result.GetTestPartResult(0).message());
      return kSkippedStatus;
    }
  }
  return kSkippedStatus;
}
