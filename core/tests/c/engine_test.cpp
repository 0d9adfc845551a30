// Devices, options, errors, sizes of structs and the log.

#include "fixture.hpp"

#include <atomic>
#include <thread>

namespace clferry::test {
namespace {

using CEngineTest = CTest;

TEST_F(CEngineTest, TheListOfDevicesSaysWhatTheCppListSays) {
  const std::vector<DeviceInfo> wanted = list_devices();
  Owned<clferry_device_list, clferry_device_list_release> list;
  ASSERT_OK(clferry_list_devices(nullptr, list.out()));
  std::size_t count = 0;
  ASSERT_OK(clferry_device_list_get_count(list, &count));
  ASSERT_EQ(count, wanted.size());
  auto info = sized<clferry_device_info>();
  for (std::size_t index = 0; index < count; ++index) {
    ASSERT_OK(clferry_device_list_get_info(list, index, &info));
    EXPECT_EQ(info.id, wanted[index].id);
    EXPECT_EQ(info.name, wanted[index].name);
    EXPECT_EQ(info.driver_version, wanted[index].driver_version);
    EXPECT_EQ(info.max_allocation_bytes, wanted[index].max_allocation_bytes);
    EXPECT_EQ(info.kind == CLFERRY_DEVICE_KIND_CPU, wanted[index].kind == DeviceKind::cpu);
    EXPECT_EQ(info.path_reason, wanted[index].route.reason);
    EXPECT_EQ(info.queues_reason, wanted[index].queues_reason);
  }
  EXPECT_TRUE(refuses(clferry_device_list_get_info(list, count, &info), "there is no device"));
  cl_device_id selected = nullptr;
  ASSERT_OK(clferry_select_device("0", nullptr, &selected));
  EXPECT_EQ(selected, wanted[0].id);
  EXPECT_EQ(clferry_version(), version());
}

TEST_F(CEngineTest, OptionsOverrideTheEnvironmentAndZerosDoNot) {
  const ScopedVariable queues("CLFERRY_QUEUES", "1");
  const ScopedVariable path("CLFERRY_PATH", "staged");
  auto options = sized<clferry_options>();
  options.path = CLFERRY_PATH_MODE_ZERO_COPY;
  options.pinned_limit_bytes = 3 * kMiB;
  CEngine own;
  ASSERT_OK(clferry_engine_attach(engine.context(), engine.device(), &options, own.out()));
  auto info = sized<clferry_device_info>();
  ASSERT_OK(clferry_engine_get_info(own, &info));
  EXPECT_EQ(info.path, CLFERRY_PATH_ZERO_COPY);
  EXPECT_EQ(info.queues, CLFERRY_QUEUE_MODE_SINGLE);
  auto statistics = sized<clferry_statistics>();
  ASSERT_OK(clferry_engine_get_statistics(own, &statistics));
  EXPECT_EQ(statistics.pool_limit_bytes, 3 * kMiB);
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  ASSERT_OK(clferry_engine_get_context(own, &context));
  ASSERT_OK(clferry_engine_get_device(own, &device));
  EXPECT_EQ(context, engine.context());
  EXPECT_EQ(device, engine.device());
}

TEST_F(CEngineTest, KernelsGoToTheCallersQueueUnderItsLock) {
  struct Counts {
    std::atomic<int> acquired, released;
    cl_command_queue used;
  } counts = {};
  cl_command_queue queue = clCreateCommandQueue(engine.context(), engine.device(), 0, nullptr);
  const clferry_host_queue host = {
      sizeof(host), queue, [](void* data) { ++static_cast<Counts*>(data)->acquired; },
      [](void* data) { ++static_cast<Counts*>(data)->released; }, &counts};
  auto options = sized<clferry_options>();
  options.queues = CLFERRY_QUEUE_MODE_SEPARATE;
  options.compute_queue = &host;
  CEngine own;
  ASSERT_OK(clferry_engine_attach(engine.context(), engine.device(), &options, own.out()));
  const auto note_queue = [](void* data, cl_command_queue given, cl_event*) -> clferry_status {
    static_cast<Counts*>(data)->used = given;
    return CL_SUCCESS;
  };
  ASSERT_OK(clferry_enqueue(own, note_queue, &counts, 0, nullptr, nullptr));
  own.reset();
  EXPECT_EQ(counts.used, queue);
  EXPECT_GT(counts.acquired, 0);
  EXPECT_EQ(counts.acquired, counts.released);
  clReleaseCommandQueue(queue);
}

TEST_F(CEngineTest, AFailedCallNullsItsHandleAndNamesTheCause) {
  clferry_engine* opened = c_engine;
  EXPECT_TRUE(fails(clferry_engine_open("no-such-device", nullptr, &opened),
                    CLFERRY_ERROR_NO_DEVICE, "no-such-device"));
  EXPECT_EQ(opened, nullptr);
  CBuffer buffer;
  EXPECT_TRUE(
      refuses(clferry_allocate(nullptr, 4, 0, buffer.out()), "clferry_allocate: `engine` is null"));
  EXPECT_TRUE(refuses(clferry_allocate(c_engine, 4, 3, buffer.out()), "`placement` is 3"));
  EXPECT_TRUE(fails(clferry_allocate(c_engine, SIZE_MAX / 2, 0, buffer.out()),
                    CLFERRY_ERROR_OUT_OF_MEMORY, "limit"));
  EXPECT_THAT(clferry_last_error(), ::testing::Not(::testing::HasSubstr(": allocate: ")));
}

TEST_F(CEngineTest, TheLastErrorIsTheThreadsOwnAndOutlastsCleaningUp) {
  ASSERT_TRUE(refuses(clferry_trim(nullptr), "clferry_trim"));
  std::thread([] {
    EXPECT_STREQ(clferry_last_error(), "");
    EXPECT_TRUE(refuses(clferry_event_wait(nullptr), "clferry_event_wait"));
  }).join();
  ASSERT_OK(clferry_event_release(nullptr));
  ASSERT_OK(clferry_trim(c_engine));
  EXPECT_STREQ(clferry_last_error(), "clferry_trim: `engine` is null");
}

TEST_F(CEngineTest, AStructWithoutItsSizeIsRefused) {
  CEngine own;
  for (const std::size_t size : {std::size_t{0}, sizeof(void*), std::size_t{13}, SIZE_MAX - 7}) {
    auto options = sized<clferry_options>();
    options.struct_size = size;
    EXPECT_TRUE(
        refuses(clferry_engine_open(nullptr, &options, own.out()), "struct_size of `options`"));
    auto info = sized<clferry_device_info>();
    info.struct_size = size;
    EXPECT_TRUE(refuses(clferry_engine_get_info(c_engine, &info), "struct_size of `info`"));
  }
}

TEST_F(CEngineTest, ALaterReleasesFieldsMustBeZeroGoingInAndAreZeroComingOut) {
  struct {
    clferry_options known = sized<clferry_options>();
    std::size_t later = 0;
  } options;
  options.known.struct_size = sizeof(options);
  cl_device_id device = nullptr;
  EXPECT_OK(clferry_select_device(nullptr, &options.known, &device));
  options.later = 1;
  EXPECT_TRUE(refuses(clferry_select_device(nullptr, &options.known, &device), "this release"));

  struct {
    clferry_statistics known = sized<clferry_statistics>();
    std::uint64_t later = 1;
  } statistics;
  statistics.known.struct_size = sizeof(statistics);
  ASSERT_OK(clferry_engine_get_statistics(c_engine, &statistics.known));
  EXPECT_EQ(statistics.known.struct_size, sizeof(statistics));
  EXPECT_EQ(statistics.later, 0U);
}

TEST_F(CEngineTest, TheLogGoesToTheCallbackUntilThatIsTakenAway) {
  using Lines = std::vector<std::pair<clferry_log_level, std::string>>;
  const ScopedVariable threshold("CLFERRY_LOG", "warn");
  Lines lines;
  const auto keep = [](void* data, clferry_log_level level, const char* message) {
    static_cast<Lines*>(data)->emplace_back(level, message);
  };
  ::testing::internal::CaptureStderr();
  EXPECT_OK(clferry_set_log_callback(keep, &lines));
  log(LogLevel::warn, std::string_view("first and more").substr(0, 5));
  log(LogLevel::info, "below the threshold");
  EXPECT_OK(clferry_set_log_callback(nullptr, nullptr));
  log(LogLevel::error, "second");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "clferry: error: second\n");
  EXPECT_EQ(lines, (Lines{{CLFERRY_LOG_LEVEL_WARN, "first"}}));
}

}  // namespace
}  // namespace clferry::test
