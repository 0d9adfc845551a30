#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "device.hpp"

namespace clferry::il::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;
using Floats = std::vector<float>;

std::string input(std::size_t id, std::string_view type = "2d,unnorm") {
  return "dcl_resource_id(" + std::to_string(id) + ")_type(" + std::string(type) +
         ")_fmtx(unknown)_fmty(unknown)_fmtz(unknown)_fmtw(unknown)\n";
}

TEST(Pixels, PositionsAreAbsoluteAndOnlyTheDomainIsWritten) {
  auto bound = run({.il = R"(il_ps_2_0
                             dcl_input_interp(linear) v0.xy
                             mov o0, vWinCoord0
                             mov o1.x, v0.y
                             mov o2.x, vObjIndex0.x
                             end)",
                    .bound = {{"o0", memory(Format::float32_2, Floats(2 * 11, -1), 3, 4)},
                              {"o1", memory(Format::float32_1, Floats(4, -1), 2)},
                              {"o2", memory(Format::unsigned_int32_1, Words(9, 99), 3)}},
                    .launch = {.domain = {1, 1, 70, 2}}});
  EXPECT_EQ(bound["o0"].as<float>(), (Floats{-1, -1, -1,  -1,  -1,  -1,  -1, -1,  //
                                             -1, -1, 1.5, 1.5, 2.5, 1.5, -1, -1,  //
                                             -1, -1, 1.5, 2.5, 2.5, 2.5}));
  EXPECT_THAT(bound["o1"].as<float>(), ElementsAre(-1, -1, -1, 1.5));
  EXPECT_THAT(bound["o2"].as(), ElementsAre(99, 99, 99, 99, 0, 1, 99, 70, 71));
}

TEST(Pixels, OutputsSurviveAReturnAndVanishOnADiscard) {
  auto bound = run({.il = R"(il_ps
                             dcl_literal l0, 1, 2, 3, 4
                             dcl_literal l1, 4.0, 0, 0, 0
                             ftoi r0.x, vWinCoord0.x
                             call 7
                             ieq r1, r0.x, l0
                             discard_logicalnz r1.x
                             inot r2.x, r1.y
                             discard_logicalz r2.x
                             ret_logicalnz r1.z
                             mov o0.y, l0.y
                             sub r3, l1.x, vWinCoord0.000x
                             kill r3
                             endmain
                             func 7
                             mov o0.x, r0.x
                             ret
                             end)",
                    .bound = {{"o0", memory(Format::unsigned_int32_2, Words(10, 9))}},
                    .launch = {.domain = {0, 0, 5, 1}}});
  EXPECT_THAT(bound["o0"].as(), ElementsAre(0, 2, 9, 9, 9, 9, 3, 9, 9, 9));
}

TEST(Pixels, AnOutputIsReadBackAsItWasWrittenAndStartsAtZero) {
  auto bound = run({.il = R"(il_ps_2_0
                             dcl_literal l0, 2.0, 0.25, 0, 0
                             add o0.xy, o0, l0
                             mad o0.xy, o0.yx, l0.x, o0
                             add o1.x, o0.y, o2.x
                             end)",
                    .bound = {{"o0", memory(Format::float32_2, Floats{9, 9})},
                              {"o1", memory(Format::unorm_int8_1, std::vector<std::uint8_t>{9})}},
                    .launch = {.domain = {0, 0, 1, 1}}});
  EXPECT_THAT(bound["o0"].as<float>(), ElementsAre(2.5, 4.25));
  EXPECT_THAT(bound["o1"].as<std::uint8_t>(), ElementsAre(255));
}

TEST(Pixels, InterpolantsReplaceGenericInputsButNotThePosition) {
  std::array<Interpolant, 8> corners{};
  corners[2] = {.upper_left = {0, 100}, .lower_left = {0, 140}, .lower_right = {8, 140}};
  auto bound = run({.il = R"(il_ps_2_0
                             dcl_input_position_interp(linear_noperspective) v0.xy__
                             dcl_input_generic_interp(linear) v2
                             mov o0.xy, v2
                             mov o0.zw, v0.xyxy
                             end)",
                    .bound = {{"o0", memory(Format::float32_4, Floats(4 * 6), 3)}},
                    .launch = {.domain = {1, 0, 2, 2}, .interpolants = corners}});
  EXPECT_EQ(bound["o0"].as<float>(), (Floats{0, 0, 0, 0, 2, 110, 1.5, 0.5, 6, 110, 2.5, 0.5,  //
                                             0, 0, 0, 0, 2, 130, 1.5, 1.5, 6, 130, 2.5, 1.5}));
}

TEST(Pixels, ConstantsAreTheSameInArgumentsAndInABufferOfAnySize) {
  for (const bool offered : {false, true}) {
    auto bound = run({.il = R"(il_ps_2_0
                               dcl_cb cb3[1]
                               mov g[0], cb3[0]
                               mov g[1], cb3[1]
                               mov g[2], cb3[9]
                               end)",
                      .bound = {{"cb3", words({1, 2, 3, 4, 5, 6})}, {"g[]", words(Words(11, 9))}},
                      .launch = {.domain = {0, 0, 1, 1}},
                      .offer_constants = offered});
    EXPECT_THAT(bound["g[]"].as(), ElementsAre(1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0)) << offered;
  }
}

TEST(Pixels, TheLargestIndexedArrayIsEachPixelsOwn) {
  auto bound = run({.il = R"(il_ps_2_0
                             dcl_indexed_temp_array x0[4096]
                             dcl_cb cb0[1]
                             dcl_literal l0, 1, 0, 0, 0
                             whileloop
                               iadd r0.x, r0.x, l0.x
                               iadd x0[r0.x + 4091].x, x0[r0.x + 4090].x, vObjIndex.x
                               uge r1.x, r0.x, cb0[0].x
                               break_logicalnz r1.x
                             endloop
                             mov o0.x, x0[r0.x + 4091].x
                             end)",
                    .bound = {{"cb0", words({4, 0, 0, 0})}, {"o0", words(Words(3))}},
                    .launch = {.domain = {0, 0, 3, 1}},
                    .offer_constants = true});
  EXPECT_THAT(bound["o0"].as(), ElementsAre(0, 4, 8));
}

/// One element of a format, and the lanes that it stands for.
struct FormatSample {
  Words element;  ///< Little-endian, cut to the element's size.
  Words lanes;
};

/// Made from the name alone, so that the translator's table is checked too.
FormatSample sample_of(const std::string& name) {
  const std::uint32_t one = bits(1);
  if (name == "UNORM_SHORT_565") return {{0xFAA0}, {one, bits(21.0F / 63), 0, one}};
  if (name == "UNORM_SHORT_555") return {{0x7C05}, {one, 0, bits(5.0F / 31), one}};
  if (name == "UNORM_INT10_3") return {{0x155FFC00}, {bits(341.0F / 1023), one, 0, one}};
  const std::map<std::string, FormatSample> narrow{
      {"UNORM_INT8", {{0x8000FF33}, {bits(0.2F), one, 0, bits(128.0F / 255)}}},
      {"SNORM_INT8", {{0x00C07F81}, {bits(-1), one, bits(-64.0F / 127), 0}}},
      {"UNSIGNED_INT8", {{0x0403FF81}, {0x81, 0xFF, 3, 4}}},
      {"SIGNED_INT8", {{0x04037F81}, {0xFFFFFF81, 0x7F, 3, 4}}},
      {"UNORM_INT16", {{0xFFFF3333, 0x00010000}, {bits(0.2F), one, 0, bits(1.0F / 65535)}}},
      {"SNORM_INT16", {{0x7FFF8001, 0x0000C000}, {bits(-1), one, bits(-16384.0F / 32767), 0}}},
      {"UNSIGNED_INT16", {{0xFFFF8001, 0x00040003}, {0x8001, 0xFFFF, 3, 4}}},
      {"SIGNED_INT16", {{0x7FFF8001, 0x00040003}, {0xFFFF8001, 0x7FFF, 3, 4}}},
      {"FLOAT16", {{0x3C00C100, 0x7BFF3400}, {bits(-2.5), one, bits(0.25), bits(65504)}}}};
  const std::string family = name.substr(0, name.rfind('_'));
  const Words fragile{0x7F800001, 1, 0xFFFFFFFF, 0x80000000};
  FormatSample sample =
      narrow.contains(family) ? narrow.at(family) : FormatSample{fragile, fragile};
  const Words missing{0, 0, 0, family.find("SIGNED") != std::string::npos ? 1 : one};
  const int channels = (name.back() - '0') * (family == "FLOAT64" ? 2 : 1);
  std::copy(missing.begin() + channels, missing.end(), sample.lanes.begin() + channels);
  if (channels == 1) sample.lanes = Words(4, sample.lanes[0]);
  return sample;
}

TEST(Formats, EachIsReadAndWritten) {
  // OpenCL promises 1024 bytes of arguments, so a kernel takes twelve formats.
  for (std::uint32_t first = 0; first < kFormatCount; first += 12) {
    const std::uint32_t last = std::min(first + 12, kFormatCount);
    Job job{.il = "il_ps_2_0\ndcl_literal l0, 1, 0, 0, 0\n", .launch = {.domain = {1, 0, 1, 1}}};
    job.bound["g[]"] = words(Words(4 * kFormatCount));
    for (std::uint32_t value = first; value < last; ++value) {
      const Format format = format_from_value(value).value();
      const std::string id = std::to_string(value);
      job.il.append(input(value)).append("dcl_uav_id(").append(id).append(")_type(1d)\n");
      job.il.append("sample_resource(").append(id).append(")_sampler(0) r0, vWinCoord0\n");
      job.il.append("mov g[")
          .append(id)
          .append("], r0\nuav_store_id(")
          .append(id)
          .append(") l0, r0\n");
      const std::size_t size = describe(format).element_bytes;
      std::vector<std::byte> two(2 * size);
      job.bound["uav" + id] = memory(format, two);
      std::memcpy(&two[size], sample_of(std::string(describe(format).name)).element.data(), size);
      job.bound["i" + id] = memory(format, two);
    }
    job.il += "end";
    auto bound = run(job);
    const Words lanes = bound["g[]"].as();
    for (std::uint32_t value = first; value < last; ++value) {
      const std::string name(describe(format_from_value(value).value()).name);
      const std::string id = std::to_string(value);
      EXPECT_EQ(Words(&lanes[4 * value], &lanes[4 * value] + 4), sample_of(name).lanes) << name;
      EXPECT_EQ(bound["uav" + id].bytes, bound["i" + id].bytes) << name;
    }
  }
}

TEST(Formats, NarrowOutputsClampRoundAndKeepUnwrittenChannels) {
  using Bytes = std::vector<std::uint8_t>;
  using Shorts = std::vector<std::uint16_t>;
  auto bound = run({.il = R"(il_ps_2_0
                             dcl_literal l0, -3.0, 7.0, 0.5, 0x7FC00000
                             dcl_literal l1, -300, 300, 70000, 5
                             mov o0, l0
                             mov o1, l0
                             mov o2, l1
                             mov o3, l1
                             mov o4._y_w, l1
                             mov o5.y, l0
                             end)",
                    .bound = {{"o0", memory(Format::unorm_int8_4, Bytes(4, 9))},
                              {"o1", memory(Format::snorm_int8_4, Bytes(4, 9))},
                              {"o2", memory(Format::signed_int8_4, Bytes(4, 9))},
                              {"o3", memory(Format::unsigned_int16_4, Shorts(4, 9))},
                              {"o4", memory(Format::unsigned_int8_4, Bytes(4, 9))},
                              {"o5", memory(Format::unorm_short_565, Shorts{0x0801})}},
                    .launch = {.domain = {0, 0, 1, 1}}});
  EXPECT_THAT(bound["o0"].as<std::uint8_t>(), ElementsAre(0, 255, 128, 0));
  EXPECT_THAT(bound["o1"].as<std::int8_t>(), ElementsAre(-127, 127, 64, 0));
  EXPECT_THAT(bound["o2"].as<std::int8_t>(), ElementsAre(-128, 127, 127, 5));
  EXPECT_THAT(bound["o3"].as<std::uint16_t>(), ElementsAre(65535, 300, 65535, 5));
  EXPECT_THAT(bound["o4"].as<std::uint8_t>(), ElementsAre(9, 255, 9, 5));
  EXPECT_THAT(bound["o5"].as<std::uint16_t>(), ElementsAre(0x0FE1));
}

TEST(Samplers, CoordinatesAreFlooredOffsetAndClampedToTheEdge) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const Memory grid = memory(Format::float32_1, Floats{0, 1, 2, 3, -1, 10, 11, 12, 13}, 4, 5);
  auto bound =
      run({.il = "il_ps_2_0\n" + input(0) + input(1) + input(2, "2d") + input(3, "1d,unnorm") +
                 input(4, "buffer,unnorm") + R"(
             sample_resource(0)_sampler(0) r0, vWinCoord0
             sample_resource(1)_sampler(0) o0, r0
             sample_resource(1)_sampler(0)_aoffimmi(-1.5,1,0) o1, r0
             sample_resource(2)_sampler(0) o2, r0
             sample_resource(3)_sampler(0) o3, r0
             sample_resource(4)_sampler(0) o4, r0
             end)",
           .bound = {{"i0", memory(Format::float32_2, Floats{2, 1, 2.99F, 0.5, 0.5, 0.49F, -7,
                                                             1e30F, 6, -0.5, nan, nan})},
                     {"i1", grid},
                     {"i2", grid},
                     {"i3", grid},
                     {"i4", grid},
                     {"o0", words(Words(6))},
                     {"o1", words(Words(6))},
                     {"o2", words(Words(6))},
                     {"o3", words(Words(6))},
                     {"o4", words(Words(6))}},
           .launch = {.domain = {0, 0, 6, 1}}});
  const auto result = [&](const char* name) { return bound[name].as<float>(); };
  EXPECT_THAT(result("o0"), ElementsAre(12, 2, 0, 10, 3, 0));
  EXPECT_THAT(result("o1"), ElementsAre(10, 11, 10, 10, 3, 0));
  EXPECT_THAT(result("o2"), ElementsAre(13, 13, 2, 10, 3, 0));
  EXPECT_THAT(result("o3"), ElementsAre(2, 2, 0, 0, 3, 0));
  EXPECT_THAT(result("o4"), ElementsAre(2, 2, 0, 0, 11, 0));
}

TEST(Samplers, OffsetsFromThePixelItselfAreClampedToTheEdge) {
  const Memory grid = memory(Format::unsigned_int32_1, Words{0, 1, 2, 99, 10, 11, 12}, 3, 4);
  const Memory output = memory(Format::unsigned_int32_1, Words(12), 4);
  auto bound = run({.il = "il_ps_2_0\n" + input(0) + R"(
                           sample_resource(0)_sampler(0)_aoffimmi(-1,0.5,0) o0, vWinCoord0
                           sample_resource(0)_sampler(0)_aoffimmi(1,-1.5,0) o1, v0.xy
                           sample_resource(0)_sampler(0)_aoffimmi(-0.5,0,0) o2, vWinCoord0.yx
                           end)",
                    .bound = {{"i0", grid}, {"o0", output}, {"o1", output}, {"o2", output}},
                    .launch = {.domain = {0, 0, 4, 3}}});
  EXPECT_EQ(bound["o0"].as(), (Words{10, 10, 11, 12, 10, 10, 11, 12, 10, 10, 11, 12}));
  EXPECT_EQ(bound["o1"].as(), (Words{1, 2, 2, 2, 1, 2, 2, 2, 11, 12, 12, 12}));
  EXPECT_EQ(bound["o2"].as(), (Words{0, 10, 10, 10, 1, 11, 11, 11, 2, 12, 12, 12}));
}

TEST(Samplers, EachWrapModeWithEachFilter) {
  // The row 10, 20, 40 with a border of 100, read at -3.75, -1.25, -0.25, 1.25, 3.25 and 4.5.
  const std::array<Floats, 16> expected{{
      {40, 20, 40, 20, 10, 20},          // repeat
      {40, 20, 10, 20, 40, 20},          // mirrored_repeat
      {10, 10, 10, 20, 40, 40},          // clamp_to_edge
      {40, 20, 10, 20, 40, 40},          // mirror_clamp_to_edge
      {10, 10, 10, 20, 40, 40},          // clamp
      {40, 20, 10, 20, 40, 40},          // mirror_clamp
      {100, 100, 100, 20, 100, 100},     // clamp_to_border
      {100, 20, 10, 20, 100, 100},       // mirror_clamp_to_border
      {35, 25, 32.5, 17.5, 17.5, 20},    // The same, filtered.
      {35, 17.5, 10, 17.5, 40, 20},      //
      {10, 10, 10, 17.5, 40, 40},        //
      {40, 17.5, 10, 17.5, 40, 40},      //
      {55, 55, 55, 17.5, 70, 70},        //
      {70, 17.5, 32.5, 17.5, 70, 70},    //
      {100, 100, 77.5, 17.5, 85, 100},   //
      {100, 17.5, 32.5, 17.5, 85, 100},  //
  }};
  Job job{.il = "il_ps_2_0\ndcl_literal l0, 32, 0.5, 0, 0\n" + input(0) + input(1) + input(2) +
                "sample_resource(0)_sampler(99) r0.x, vWinCoord0\nmov r0.y, l0.y\n"
                "ftou r1.x, vWinCoord0.x\numul r1.x, r1.x, l0.x\n",
          .bound = {{"i0", memory(Format::float32_1, Floats{-3.75, -1.25, -0.25, 1.25, 3.25, 4.5})},
                    {"i1", memory(Format::float32_1, Floats{10, 20, 40})},
                    {"i2", memory(Format::float32_1, Floats{10, 20, 40}, 1)},
                    {"g[]", words(Words(4 * 32 * 6))}},
          .launch = {.domain = {0, 0, 6, 1}}};
  for (std::uint32_t mode = 0; mode < 32; ++mode) {
    const bool across = mode < 16;
    Sampler& sampler = job.launch.samplers[mode];
    sampler.filter = mode % 16 < 8 ? Filter::nearest : Filter::linear;
    (across ? sampler.wrap_s : sampler.wrap_t) = static_cast<Wrap>(mode % 8);
    sampler.border_bits.fill(bits(100));
    const std::string id = std::to_string(mode);
    job.il.append(across ? "sample_resource(1)" : "sample_resource(2)").append("_sampler(");
    job.il.append(id).append(") g[r1.x + ").append(id).append(across ? "], r0.xy\n" : "], r0.yx\n");
  }
  job.il += "end";
  const Floats results = run(job).at("g[]").as<float>();
  for (std::size_t mode = 0; mode < 32; ++mode) {
    Floats row;
    for (std::size_t place = 0; place < 6; ++place) row.push_back(results[4 * (32 * place + mode)]);
    EXPECT_THAT(row, Pointwise(FloatNear(1e-4F), expected[mode % 16])) << "sampler " << mode;
  }
}

}  // namespace
}  // namespace clferry::il::test
