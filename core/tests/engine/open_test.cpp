#include "fixture.hpp"

#include <nlohmann/json.hpp>

#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace clferry::test {
namespace {

using Engines = EngineTest;

TEST_F(Engines, OpenEachListedDeviceByIndexAndNameTheVariableOtherwise) {
  const std::vector<DeviceInfo> devices = list_devices();
  for (std::size_t i = 0; i < devices.size(); ++i)
    EXPECT_EQ(select_device(std::to_string(i)).id, devices[i].id);
  const ScopedVariable device("CLFERRY_DEVICE", "no such thing");
  EXPECT_TRUE(throws(ErrorCode::no_device, "CLFERRY_DEVICE", [] { return Engine::open(); }));
  EXPECT_EQ(Engine::open(engine.info().name).device(), engine.device());
}

TEST_F(Engines, RefuseNullHandlesAndUseAfterAMove) {
  EXPECT_TRUE(rejects("context is null", [&] { return Engine::attach(nullptr, engine.device()); }));
  const Engine moved = std::move(engine);
  EXPECT_TRUE(rejects("moved from", [&] { return engine.allocate(1); }));
  EXPECT_EQ(moved.context(), shared().context());
}

TEST_F(Engines, AttachToASubDevice) {
  const std::array<cl_device_partition_property, 4> one_unit = {
      CL_DEVICE_PARTITION_BY_COUNTS, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  cl_device_id part = nullptr;
  if (engine.info().kind != DeviceKind::cpu ||
      clCreateSubDevices(engine.device(), one_unit.data(), 1, &part, nullptr) != CL_SUCCESS) {
    GTEST_SKIP() << "only a CPU of several cores can be partitioned";
  }
  cl_context context = clCreateContext(nullptr, 1, &part, nullptr, nullptr, nullptr);
  engine = Engine::attach(context, part);
  clReleaseContext(context);
  EXPECT_EQ(engine.info().compute_units, 1U);
  const Words words = pattern(300000);
  EXPECT_TRUE(contents(filled(words)) == words);
  engine = engine_with({});
  clReleaseDevice(part);
}

TEST_F(Engines, GiveTheBuildLogOrTheKernelsNames) {
  EXPECT_TRUE(throws(ErrorCode::build_failed, "undeclared_name", [&] {
    return engine.build("kernel void k() { undeclared_name = 1; }", "k");
  }));
  EXPECT_TRUE(throws(ErrorCode::build_failed, "it has: present", [&] {
    return engine.build("kernel void present(global int* p) {}", "absent");
  }));
}

TEST_F(Engines, PutEveryCopyAndKernelOnTheTimelineAndInTheTrace) {
  const auto path =
      std::filesystem::temp_directory_path() / ("clferry-trace-" + std::to_string(getpid()));
  std::map<Activity::Kind, std::size_t> counts;
  std::size_t uploaded = 0;
  engine = engine_with(
      {.path = PathMode::staged, .trace = path, .on_activity = [&](const Activity& activity) {
         EXPECT_LE(activity.start, activity.end);
         ++counts[activity.kind];
         if (activity.kind == Activity::Kind::upload) uploaded += activity.bytes;
       }});
  Words words = pattern(300000);
  engine
      .stream({.inputs = {words}, .outputs = {words}, .max_chunk_elements = 100000}, launch_triple)
      .wait();
  EXPECT_EQ(counts[Activity::Kind::kernel], 3U);
  EXPECT_EQ(uploaded, 1200000U);

  std::map<std::string, std::size_t> bars;
  for (const auto& event : nlohmann::json::parse(std::ifstream(path))) {
    if (event["ph"] == "X") ++bars[event["name"]];
  }
  std::filesystem::remove(path);
  for (const auto& [kind, count] : counts) EXPECT_EQ(bars[std::string(to_string(kind))], count);
  EXPECT_TRUE(rejects("CLFERRY_TRACE",
                      [] { return engine_with({.trace = "/no/such/folder/trace.json"}); }));
}

TEST_F(Engines, LeaveATraceThatAnotherProcessIsWritingAlone) {
  const std::string pid = std::to_string(getpid());
  const std::string stem = std::filesystem::temp_directory_path() / ("clferry-held-" + pid);
  const std::string held = stem + ".json";
  const std::string own = stem + "." + pid + ".json";
  std::ofstream(held) << "[42]";
  std::FILE* const holder = std::fopen(held.c_str(), "r");
  ASSERT_EQ(flock(fileno(holder), LOCK_EX), 0);
  engine = engine_with({.trace = held});
  std::fclose(holder);
  EXPECT_EQ(nlohmann::json::parse(std::ifstream(held))[0], 42);
  EXPECT_EQ(nlohmann::json::parse(std::ifstream(own))[0]["args"]["name"], engine.info().name);
  std::filesystem::remove(held);
  std::filesystem::remove(own);
}

}  // namespace
}  // namespace clferry::test
