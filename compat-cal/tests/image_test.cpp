// Compiling, linking and stored images.

#include "fixture.hpp"

#include <string_view>

namespace clferry::cal::test {
namespace {

using namespace std::string_view_literals;
using CalImage = CalTest;

/// An image as release 1.0 stored it. Every later release has to open it: never change these bytes.
constexpr std::string_view kStoredByRelease1 =
    "CLFERRY\x1a\x01\x00\x00\x00\xa8\x00\x00\x00\x02\x00\x00\x00"
    "\x4c\x43\x00\x00\x05\x00\x00\x00\x2b\x00\x00\x00"
    "kernel void k(global uint* o0) { *o0 = 1; }"
    "\x01\x00\x00\x00\x08\x00\x00\x00\x4d\x00\x00\x00"
    "il_ps_2_0\ndcl_output_generic o0\ndcl_literal l0, 2009, 0, 0, 0\nmov o0, l0\nend\n"
    "\xf2\xcb\xf1\x1a"sv;

std::string stored_form(CALimage image) {
  CALuint size = 0;
  ok(calclImageGetSize(&size, image));
  std::string stored(size, '\0');
  ok(calclImageWrite(stored.data(), size, image));
  return stored;
}

CALresult try_to_read(std::string_view stored) {
  CALimage image = nullptr;
  const CALresult result = calImageRead(&image, stored.data(), static_cast<CALuint>(stored.size()));
  if (result == CAL_RESULT_OK) ok(calImageFree(image));
  return result;
}

std::vector<std::string> disassembled_lines;
void keep_line(const char* line) { disassembled_lines.emplace_back(line); }

TEST_F(CalImage, OneFromTheFirstReleaseOpensWholeAndRuns) {
  CALimage image = nullptr;
  ok(calImageRead(&image, kStoredByRelease1.data(), kStoredByRelease1.size()));
  EXPECT_EQ(stored_form(image), kStoredByRelease1);

  Program program;
  ok(calModuleLoad(&program.module, context, image));
  ok(calclFreeImage(image));
  ok(calModuleGetEntry(&program.func, context, program.module, "main"));
  const Surface out = make(Kind::local, 1, 1);
  bind(program, {{"o0", out}});
  run(program, {0, 0, 1, 1});
  EXPECT_EQ(out.read(), Words{2009});
}

TEST_F(CalImage, AProgramThatLooksForMachineCodeFindsZeros) {
  CALobject object = nullptr;
  CALimage image = nullptr;
  ok(calclCompile(&object, CAL_LANGUAGE_IL, kAddConstantIl, CAL_TARGET_CYPRESS));
  ok(calclLink(&image, &object, 1));
  constexpr std::ptrdiff_t kScannedBytes = 1 << 20;
  for (const char* bytes : {reinterpret_cast<char*>(object), reinterpret_cast<char*>(image)})
    EXPECT_EQ(std::count(bytes, bytes + kScannedBytes, 0), kScannedBytes);
  ok(calclFreeObject(object));
  ok(calclFreeImage(image));
}

TEST_F(CalImage, StoresTheSourceAndNeedsNoInit) {
  ok(calShutdown());
  CALimage image = compile(kAddConstantIl);
  std::string stored = stored_form(image);
  EXPECT_THAT(stored, HasSubstr(kAddConstantIl));
  EXPECT_EQ(calclImageWrite(stored.data(), static_cast<CALuint>(stored.size() - 1), image),
            CAL_RESULT_INVALID_PARAMETER);
  EXPECT_EQ(try_to_read(stored + "and padding"), CAL_RESULT_OK);
  ok(calImageFree(image));
  EXPECT_EQ(calclFreeImage(image), CAL_RESULT_BAD_HANDLE);
}

TEST_F(CalImage, AnyFlippedBitOrCutIsCalledDamage) {
  for (std::size_t at = 0; at < kStoredByRelease1.size(); ++at) {
    ASSERT_THAT(try_to_read(kStoredByRelease1.substr(0, at)), Refused(CAL_RESULT_ERROR, "damaged"))
        << at;
    for (int bit = 0; bit < 8; ++bit) {
      std::string flipped(kStoredByRelease1);
      flipped[at] = static_cast<char>(flipped[at] ^ 1 << bit);
      ASSERT_THAT(try_to_read(flipped), Refused(CAL_RESULT_ERROR, "damaged")) << at;
    }
  }
}

TEST_F(CalImage, NativeAndFutureImagesAreNamedAsSuch) {
  EXPECT_THAT(try_to_read("\177ELF\1\1\1d and machine code"),
              Refused(CAL_RESULT_ERROR, "AMD's native images"));
  EXPECT_THAT(
      try_to_read("CLFERRY\x1a\x02\x00\x00\x00\x18\x00\x00\x00\x00\x00\x00\x00\x07\x37\xda\x08"sv),
      Refused(CAL_RESULT_ERROR, "format version 2"));
}

TEST_F(CalImage, ACompileErrorGivesLineColumnAndText) {
  CALobject object = nullptr;
  EXPECT_EQ(calclCompile(&object, CAL_LANGUAGE_IL, "il_ps_2_0\n  frobnicate r0, r1\nend\n",
                         CAL_TARGET_770),
            CAL_RESULT_ERROR);
  EXPECT_EQ(object, nullptr);
  EXPECT_THAT(calclGetErrorString(), testing::AllOf(HasSubstr("2:3"), HasSubstr("frobnicate")));
  EXPECT_EQ(calclCompile(&object, static_cast<CALlanguage>(2), "x", CAL_TARGET_770),
            CAL_RESULT_INVALID_PARAMETER);
  EXPECT_EQ(calclCompile(&object, CAL_LANGUAGE_IL, nullptr, CAL_TARGET_770),
            CAL_RESULT_INVALID_PARAMETER);
  EXPECT_EQ(calclAssembleObject(&object, CAL_PROGRAM_TYPE_PS, "00 ALU", CAL_TARGET_770),
            CAL_RESULT_NOT_SUPPORTED);
}

TEST_F(CalImage, ACompileErrorIsLoggedForProgramsThatHideIt) {
  const auto logged_at = [](const char* level, const char* source) {
    const ScopedVariable setting("CLFERRY_LOG", level);
    CALobject object = nullptr;
    testing::internal::CaptureStderr();
    calclCompile(&object, CAL_LANGUAGE_IL, source, CAL_TARGET_770);
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_THAT(logged_at("info", "il_ps\nhidden\nend"),
              HasSubstr("2:1: unknown instruction: 'hidden'"));
  EXPECT_EQ(logged_at("warn", "il_ps\nquiet\nend"), "");
}

TEST_F(CalImage, LinksOneObjectForEachTarget) {
  std::array<CALobject, 3> objects = {};
  ok(calclCompile(&objects[0], CAL_LANGUAGE_IL, kAddConstantIl, CAL_TARGET_770));
  ok(calclCompile(&objects[1], CAL_LANGUAGE_IL, kAddConstantIl, CAL_TARGET_CAYMAN));
  ok(calclCompile(&objects[2], CAL_LANGUAGE_IL, "il_ps\nend", CAL_TARGET_CAYMAN));
  CALimage image = nullptr;
  EXPECT_EQ(calclLink(&image, objects.data(), 0), CAL_RESULT_INVALID_PARAMETER);
  EXPECT_EQ(calclLink(&image, objects.data(), 3), CAL_RESULT_ERROR);
  ok(calclLink(&image, objects.data(), 2));

  CALmodule module = 0;
  EXPECT_EQ(calModuleLoad(&module, context, reinterpret_cast<CALimage>(objects[0])),
            CAL_RESULT_BAD_HANDLE);
  for (CALobject object : objects) ok(calclFreeObject(object));
  ok(calModuleLoad(&module, context, image));
  ok(calImageFree(image));
  EXPECT_EQ(calModuleLoad(&module, context, image), CAL_RESULT_BAD_HANDLE);
  EXPECT_EQ(calclLink(&image, objects.data(), 1), CAL_RESULT_BAD_HANDLE);
}

TEST_F(CalImage, DisassemblyIsOpenClCThatCanTakeTheKernelsPlace) {
  CALimage image = compile(kAddConstantIl);
  disassembled_lines.clear();
  calclDisassembleImage(image, keep_line);
  calclDisassembleImage(image, nullptr);
  calclDisassembleObject(nullptr, keep_line);
  ok(calclFreeImage(image));
  std::string text;
  for (const std::string& line : disassembled_lines) {
    EXPECT_EQ(line.find('\n'), line.size() - 1);
    text += line;
  }

  const Program program = load(text, CAL_LANGUAGE_OPENCL_C);
  const Words data = pattern(4 * 70 * 3, 1);
  const Surface out = make(Kind::local, 70, 3, kUint4);
  bind(program, {{"i0", make_with(data, Kind::local, 70, 3, kUint4)},
                 {"cb0", make_with(Words{9, 0, 0, 0}, Kind::remote, 1, 1, kUint4)},
                 {"o0", out}});
  run(program, {0, 0, 70, 1});
  run(program, {0, 1, 70, 2});
  EXPECT_EQ(out.read(), plus(data, 9));
}

}  // namespace
}  // namespace clferry::cal::test
