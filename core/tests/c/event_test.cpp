// Wait lists, waiting, cancelling and releasing.

#include "fixture.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace clferry::test {
namespace {

using CEventTest = CTest;

TEST_F(CEventTest, WorkWaitsForAnOpenClEventAndATimedWaitGivesUp) {
  const CBuffer buffer = c_filled(Words{0});
  const std::uint32_t seven = 7;
  CEvent sent;
  Gate gate(engine);
  CEvent held = wrapped(gate);
  ASSERT_OK(clferry_upload(c_engine, buffer, 0, &seven, 4, 1, held.out(), sent.out()));
  std::int32_t ended = 1, ready = 1;
  ASSERT_OK(clferry_event_wait_for(sent, 1'000'000, &ended));
  ASSERT_OK(clferry_event_ready(sent, &ready));
  EXPECT_FALSE(ended);
  EXPECT_FALSE(ready);
  EXPECT_TRUE(refuses(clferry_event_wait(held), "only in wait lists"));
  cl_event native = nullptr;
  ASSERT_OK(clferry_event_get_native(sent, &native));
  gate.open();
  ASSERT_EQ(clWaitForEvents(1, &native), CL_SUCCESS);
  ASSERT_OK(clferry_event_wait_for(sent, UINT64_MAX, &ended));
  EXPECT_TRUE(ended);
  EXPECT_EQ(c_contents(buffer), Words{7});
}

TEST_F(CEventTest, ReleasingAnEventWaitsForTheWorkThatWritesTheCallersMemory) {
  const Words values = pattern(kMiB);
  const CBuffer buffer = c_filled(values);
  Words back(values.size());
  CEvent fetched;
  Gate gate(engine);
  CEvent held = wrapped(gate);
  ASSERT_OK(
      clferry_download(c_engine, back.data(), buffer, 0, 4 * kMiB, 1, held.out(), fetched.out()));
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    gate.open();
  });
  fetched.reset();
  EXPECT_TRUE(back == values);
}

TEST_F(CEventTest, AnEventMayReplaceTheOneThatItWaitsFor) {
  const CBuffer buffer = c_filled(Words{0});
  const std::uint32_t seven = 7;
  CEvent first;
  ASSERT_OK(clferry_upload(c_engine, buffer, 0, &seven, 4, 0, nullptr, first.out()));
  std::uint32_t back = 0;
  clferry_event* last = first;
  ASSERT_OK(clferry_download(c_engine, &back, buffer, 0, 4, 1, &last, &last));
  ASSERT_NE(last, first);
  ASSERT_OK(clferry_event_release(last));
  EXPECT_EQ(back, 7U);
}

TEST_F(CEventTest, ACancellationReachesAJoinAndACompletionCallback) {
  struct Report {
    clferry_status status = CLFERRY_SUCCESS;
    std::string message = {};
  } report;
  const auto note = [](void* data, clferry_status status, const char* message) -> clferry_status {
    *static_cast<Report*>(data) = {status, message};
    return CLFERRY_SUCCESS;
  };
  const CBuffer buffer = c_filled(Words{0});
  std::uint32_t back = 0;
  CEvent fetched, joined;
  Gate gate(engine);
  CEvent held = wrapped(gate);
  ASSERT_OK(clferry_download(c_engine, &back, buffer, 0, 4, 1, held.out(), fetched.out()));
  ASSERT_OK(clferry_join(c_engine, 1, fetched.out(), joined.out()));
  ASSERT_OK(clferry_event_cancel(fetched));
  EXPECT_TRUE(fails(clferry_on_completion(c_engine, note, &report, 1, joined.out(), nullptr),
                    CLFERRY_ERROR_CANCELLED, "cancelled"));
  EXPECT_EQ(report.status, CLFERRY_ERROR_CANCELLED);
  EXPECT_THAT(report.message, ::testing::HasSubstr("was cancelled"));
  std::int32_t ended = 0;
  EXPECT_TRUE(
      fails(clferry_event_wait_for(fetched, 0, &ended), CLFERRY_ERROR_CANCELLED, "cancelled"));
  EXPECT_TRUE(ended);

  ASSERT_OK(clferry_on_completion(c_engine, note, &report, 0, nullptr, nullptr));
  EXPECT_EQ(report.status, CLFERRY_SUCCESS);
  EXPECT_EQ(report.message, "");
}

TEST_F(CEventTest, HandlesOutliveTheirEngine) {
  const CBuffer buffer = c_filled(Words{5});
  std::uint32_t back = 0;
  CEvent fetched;
  ASSERT_OK(clferry_download(c_engine, &back, buffer, 0, 4, 0, nullptr, fetched.out()));
  c_engine.reset();
  ASSERT_OK(clferry_event_wait(fetched));
  EXPECT_EQ(back, 5U);
}

}  // namespace
}  // namespace clferry::test
