#include "fixture.hpp"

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
  cl_uint most_parts = 0;
  clGetDeviceInfo(engine.device(), CL_DEVICE_PARTITION_MAX_SUB_DEVICES, sizeof(most_parts),
                  &most_parts, nullptr);
  if (engine.info().kind != DeviceKind::cpu || most_parts < 2 ||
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

}  // namespace
}  // namespace clferry::test
