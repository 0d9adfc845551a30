#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <clferry/il/launch.hpp>

#include "translated.hpp"

namespace clferry::il::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::string_view kScale = R"(il_ps_2_0
    dcl_cb cb0[4]
    dcl_resource_id(1)_type(2d,unnorm)
    dcl_resource_id(7)_type(2d,unnorm)
    sample_resource(1)_sampler(2) r0, vWinCoord0
    mul o0.xy, r0, cb0[1]
    end)";

/// For i1, i7, o0 and cb0.
Launch scale_launch(std::uint32_t width, std::uint32_t height) {
  const Surface image{Format::float32_2, width, height, width + 3};
  return {.surfaces = {image, {}, image, {Format::float32_4, 4}}, .domain = {0, 0, width, height}};
}

std::string bindings_of(std::string_view il) {
  const Program program = Program::compile(il);
  std::string text;
  for (const Binding& binding : program.interface().bindings) {
    text.append(binding.name).append(":").append(binding.read ? "r" : "");
    text.append(binding.written ? "w" : "").append(binding.fits_arguments ? "a " : " ");
  }
  return text;
}

TEST(FormatTable, FindsFormatsByValueNameAndAlias) {
  EXPECT_EQ(format_from_value(13), Format::float32_4);
  EXPECT_EQ(describe(Format::float16_4).name, "FLOAT16_4");
  EXPECT_EQ(format_from_value(46), Format::float16_4);
  EXPECT_EQ(format_from_value(47), std::nullopt);
  EXPECT_EQ(format_from_name("CAL_FORMAT_UINT_4"), Format::unorm_int32_4);
  EXPECT_EQ(format_from_name("Signed_Int16_2"), Format::signed_int16_2);
  EXPECT_EQ(format_from_name("cal_format_"), std::nullopt);
}

TEST(Interface, ListsWhatIsDeclaredAndHowItIsUsed) {
  EXPECT_EQ(bindings_of(kScale), "i1:r i7: o0:w cb0:ra ");
  EXPECT_EQ(bindings_of(R"(il_cs
                           dcl_cb cb1[9]
                           dcl_raw_uav_id(0)
                           dcl_raw_uav_id(1)
                           dcl_struct_uav_id(2) 4
                           dcl_arena_uav_id(8)
                           append_buf_alloc_id(2) r0.x
                           uav_raw_store_id(0) mem, r0, cb1[r0.x]
                           uav_add_id(1) r0, g[0]
                           func 1
                           uav_arena_load_id(8)_size(byte) g[0].x, r0
                           end)"),
            "cb1:r g[]:r uav0:w uav1:rw uav2: uav8: counter2:rw ");
}

TEST(Interface, GivesSizes) {
  const Program program = Program::compile(
      "il_cs\ndcl_num_thread_per_group 8, 4\ndcl_lds_size_per_thread 8\n"
      "dcl_indexed_temp_array x3[5]\ndadd r7, r900, r7\nend");
  const Interface& interface = program.interface();
  EXPECT_EQ(interface.kind, ShaderKind::compute);
  EXPECT_EQ(interface.group_size, (Size3{8, 4, 1}));
  EXPECT_EQ(interface.lds_bytes, 1024);
  EXPECT_EQ(interface.scratch_registers, 5);
  EXPECT_EQ(interface.registers, 2);
  EXPECT_TRUE(interface.uses_doubles);
  EXPECT_FALSE(Program::compile(kScale).interface().uses_doubles);
}

TEST(Interface, KnowsWhichLanesEveryPixelWrites) {
  const std::pair<std::string_view, int> cases[] = {
      {"mov o0.x0_w, r0", 0b1011},
      {"sincos o0, r0", 0b0011},
      {"cmov o0.xy1, r0, r0", 0b0100},
      {"mov o0.x, r0\nifnz r0\nmov o0.y, r0\nendif", 0b0001},
      {"ifnz r0\nmov o0.xy, r0\nelse\nmov o0.yz, r0\nendif", 0b0010},
      {"mov o0.x, r0\nret_logicalz r0\nmov o0, r0", 0b0001},
      {"whileloop\nmov o0.x, r0\nbreak_logicalz r0\nmov o0, r0\nendloop", 0b0001},
      {"switch r0\ncase 0\nmov o0, r0\nendswitch", 0},
      {"switch r0\ncase 0\nmov o0.xy, r0\nbreak\ndefault\nmov o0.x_z, r0\nendswitch", 0b0001},
      {"call 1\nmov o0.w, r0\nfunc 1\nifnz r0\nret_dyn\nendif\nmov o0, r0", 0b1000},
      {"mov o0, r0\nkill r0", 0},
  };
  for (const auto& [il, lanes] : cases) {
    const Program program = Program::compile("il_ps\n" + std::string(il) + "\nend");
    EXPECT_EQ(program.interface().bindings.at(0).always_written_lanes, lanes) << il;
  }
}

TEST(Plan, ArgumentsFollowTheKernelsHeader) {
  const Program program = Program::compile(kScale);
  Launch launch = scale_launch(100, 30);
  const std::array<std::uint32_t, 7> constants{0, 1, 2, 3, 4, 5, 6};
  launch.surfaces[3].contents = std::as_bytes(std::span(constants));
  const LaunchPlan plan = plan_launch(program, launch);
  ASSERT_EQ(plan.arguments.size(), 6);
  EXPECT_EQ(plan.arguments[0].buffer, 0);
  EXPECT_THAT(plan.arguments[1].value, ElementsAre(100, 30, 103, 29 * 103 + 100));
  EXPECT_EQ(plan.arguments[2].buffer, 2);
  EXPECT_THAT(plan.arguments[4].value, ElementsAre(4, 5, 6, 0));
  EXPECT_THAT(translate(program, plan.variant).text, HasSubstr("4  cb0_1 "));
}

TEST(Plan, GroupsCoverAnyDomainWithLittleWaste) {
  const Program program = Program::compile(kScale);
  for (const auto& [width, height] : {std::pair(1000U, 1000U), {5000, 1}, {1, 5000}, {9, 3000}}) {
    for (const std::size_t limit : {1, 48, 1024}) {
      Launch launch = scale_launch(width, height);
      launch.device_group_threads = limit;
      const LaunchPlan plan = plan_launch(program, launch);
      EXPECT_LE(plan.range.local_size[0] * plan.range.local_size[1], limit);
      EXPECT_GE(plan.range.global_size[0], width);
      EXPECT_GE(plan.range.global_size[1], height);
      EXPECT_LT(plan.range.global_size[0] * plan.range.global_size[1], 2 * width * height);
    }
  }
  Launch nothing = scale_launch(8, 8);
  nothing.domain.height = 0;
  EXPECT_TRUE(plan_launch(program, nothing).range.empty());
}

TEST(Plan, OnlyWhatChangesTheKernelChangesTheVariant) {
  const Program program = Program::compile(kScale);
  const Variant first = plan_launch(program, scale_launch(8, 8)).variant;
  Launch launch = scale_launch(999, 1);
  launch.surfaces[1] = {Format::unorm_int8_1, 3};
  launch.surfaces[3].format = Format::unsigned_int32_1;
  launch.samplers = {{1, {.filter = Filter::linear}}, {2, {}}};
  launch.interpolants.emplace();
  EXPECT_EQ(plan_launch(program, launch).variant, first);
  launch.samplers[2].wrap_s = Wrap::repeat;
  EXPECT_NE(plan_launch(program, launch).variant, first);
}

TEST(Plan, AliasedBuffersAreNotRestrict) {
  const Program program = Program::compile(kScale);
  Launch launch = scale_launch(8, 8);
  EXPECT_EQ(occurrences(translate(program, plan_launch(program, launch).variant).text, "restrict"),
            3);
  launch.aliased = true;
  EXPECT_EQ(occurrences(translate(program, plan_launch(program, launch).variant).text, "restrict"),
            0);
}

TEST(Plan, ALoopOverInputsGetsATileAndRegistersForAllItsLanes) {
  const auto looping = [](std::size_t samples) {
    std::string il = "il_ps\ndcl_resource_id(0)_type(2d)\nwhileloop\n";
    for (std::size_t i = 0; i < samples; ++i) {
      il.append("sample_resource(0)_sampler(0) r").append(std::to_string(i)) += ", r0\n";
    }
    return Program::compile(il + "break_logicalz r0\nendloop\nend");
  };
  const auto options = [](const Program& program) {
    return translate(program, default_variant(program)).nvidia_options;
  };
  EXPECT_EQ(options(Program::compile(kScale)), "");
  EXPECT_EQ(options(looping(1)), " -cl-nv-maxrregcount=96");
  EXPECT_EQ(options(looping(30)), " -cl-nv-maxrregcount=144");
  EXPECT_EQ(options(looping(99)), " -cl-nv-maxrregcount=255");
  const Launch launch{.surfaces = {{Format::float32_1, 1}}, .domain = {0, 0, 64, 64}};
  EXPECT_THAT(plan_launch(looping(1), launch).range.local_size, ElementsAre(4, 32, 1));
}

TEST(Plan, AnOutputIsOverwrittenOnlyIfEveryChannelOfEveryElementIs) {
  const Program program = Program::compile(kScale);
  const auto overwritten = [&](void (*change)(Launch&)) {
    Launch launch = scale_launch(8, 8);
    change(launch);
    return overwrites(program, launch, 2);
  };
  EXPECT_TRUE(overwritten([](Launch&) {}));
  EXPECT_FALSE(overwritten([](Launch& launch) { launch.domain.x = 1; }));
  EXPECT_FALSE(overwritten([](Launch& launch) { launch.domain.height = 7; }));
  EXPECT_FALSE(overwritten([](Launch& launch) { launch.aliased = true; }));
  EXPECT_FALSE(overwritten([](Launch& launch) { launch.surfaces[2].format = Format::float32_4; }));
  EXPECT_FALSE(overwrites(program, scale_launch(8, 8), 0));
}

TEST(Plan, RefusesWhatDoesNotSuitTheProgram) {
  const auto expect_refusal = [](std::string_view il, const Launch& launch, const char* cause) {
    EXPECT_THAT([&] { (void)plan_launch(Program::compile(il), launch); },
                ThrowsMessage<LaunchError>(HasSubstr(cause)));
  };
  Launch unbound = scale_launch(8, 8);
  unbound.surfaces[2] = {};
  expect_refusal(kScale, unbound, "nothing is bound to o0");
  expect_refusal(kScale, {}, "4 bindings");
  expect_refusal(kScale, scale_launch(70'000, 70'000), "i1 has 4900209997 elements");
  constexpr std::string_view kGroup = "il_cs\ndcl_num_thread_per_group 64\nend";
  expect_refusal(kGroup, {.group_size = {16, 8, 1}}, "1 to 64 threads, not 16 x 8 x 1");
  expect_refusal(kGroup, {.group_size = {65536, 65536, 1}}, "1 to 64 threads");
  expect_refusal(kGroup, {.group_size = {64, 1, 1}, .device_group_threads = 32},
                 "at most 32 threads");
  expect_refusal("il_cs\ndcl_indexed_temp_array x0[4096]\nend", {.group_size = {65, 1, 1}},
                 "arrays of 65 threads take 4259840 bytes");
  expect_refusal("il_cs\ndcl_indexed_temp_array x0[4096]\nend",
                 {.group_size = {64, 1, 1}, .group_array_bytes = 1 << 20},
                 "may have 1048576 on this stack; run `ulimit -s 8192` first");
  expect_refusal("il_ps\ndcl_uav_id(0)_type(1d)\nuav_add_id(0) r0, r0\nend",
                 {.surfaces = {{Format::unsigned_int8_1, 4}}}, "atomics on uav0");
}

}  // namespace
}  // namespace clferry::il::test
