#pragma once

// What the tests of the CAL libraries share. They use the libraries as a program would.

#include "system.hpp"

#include <cal.h>
#include <cal_ext_counter.h>
#include <cal_ext_opencl.h>
#include <calcl_ext.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace clferry::cal::test {

using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<std::uint32_t>;
using Floats = std::vector<float>;
using clferry::test::ScopedVariable;
using testing::HasSubstr;

using WaitForEvents = CALresult(CALAPIENTRY*)(CALcontext, CALevent*, CALuint, CALuint);
using MemCopyRaw = CALresult(CALAPIENTRY*)(CALevent*, CALcontext, CALmem, CALuint, CALmem, CALuint,
                                           CALuint, CALuint);
inline constexpr CALuint kSyncObject = 0x8009;
inline constexpr CALuint kMemCopyRaw = 0x800B;

/// Ends the test unless a call succeeded.
inline void ok(CALresult result) {
  if (result != CAL_RESULT_OK) {
    throw std::runtime_error("result " + std::to_string(result) + "; " + calGetErrorString() +
                             "; " + calclGetErrorString());
  }
}

/// Matches a result with this code whose sentence has these words.
MATCHER_P2(Refused, code, words, "") {
  *result_listener << "with the sentence: " << calGetErrorString();
  return arg == code && std::strstr(calGetErrorString(), words) != nullptr;
}

template <class Pointer>
Pointer extension(CALuint id, const char* name) {
  CALextproc proc = nullptr;
  ok(calExtGetProc(&proc, static_cast<CALextid>(id), name));
  return reinterpret_cast<Pointer>(proc);
}

/// Values that differ from place to place and from seed to seed.
template <class Value = std::uint32_t>
std::vector<Value> pattern(std::size_t count, std::uint32_t seed) {
  std::vector<Value> values(count);
  for (Value& value : values) {
    seed = seed * 1664525U + 1013904223U;
    value = static_cast<Value>(seed ^ seed >> 16);
  }
  return values;
}

enum class Kind { local, remote, created };
inline constexpr std::array kKinds = {Kind::local, Kind::remote, Kind::created};

inline const char* name_of(Kind kind) {
  return std::array{"local", "remote", "created"}[static_cast<int>(kind)];
}

struct Format {
  CALformat value;
  CALuint bytes;
};
inline constexpr Format kUint1 = {CAL_FORMAT_UINT_1, 4};
inline constexpr Format kUint4 = {CAL_FORMAT_UINT_4, 16};
inline constexpr Format kFloat1 = {CAL_FORMAT_FLOAT_1, 4};
inline constexpr Format kFloat2 = {CAL_FORMAT_FLOAT_2, 8};

/// A resource and its CALmem.
struct Surface {
  CALresource res = 0;
  CALmem mem = 0;
  CALuint row_bytes = 0;
  CALuint element_bytes = 0;
  CALuint height = 0;
  void* memory = nullptr;  ///< Of a created one.

  /// Through a map, with the rows packed.
  template <class Value = std::uint32_t>
  [[nodiscard]] std::vector<Value> read() const {
    std::vector<Value> values(std::size_t{row_bytes} * height / sizeof(Value));
    each_row([&](char* row, std::size_t at) {
      std::memcpy(reinterpret_cast<char*>(values.data()) + at, row, row_bytes);
    });
    return values;
  }

  template <class Value>
  void write(const std::vector<Value>& values) const {
    if (values.size() * sizeof(Value) != std::size_t{row_bytes} * height)
      throw std::logic_error("the values do not fill the surface");
    each_row([&](char* row, std::size_t at) {
      std::memcpy(row, reinterpret_cast<const char*>(values.data()) + at, row_bytes);
    });
  }

  /// A created one's memory as it is now, with no call to CAL.
  [[nodiscard]] Words peek() const {
    const auto* words = static_cast<const std::uint32_t*>(memory);
    return {words, words + std::size_t{row_bytes} * height / 4};
  }

  void poke(const Words& words) const { std::memcpy(memory, words.data(), words.size() * 4); }

 private:
  template <class Visit>
  void each_row(const Visit& visit) const {
    void* mapped = nullptr;
    CALuint pitch = 0;
    ok(calResMap(&mapped, &pitch, res, 0));
    for (std::size_t y = 0; y < height; ++y)
      visit(static_cast<char*>(mapped) + y * pitch * element_bytes, y * row_bytes);
    ok(calResUnmap(res));
  }
};

inline CALimage compile(const std::string& source, CALlanguage language = CAL_LANGUAGE_IL) {
  CALobject object = nullptr;
  CALimage image = nullptr;
  ok(calclCompile(&object, language, source.c_str(), CAL_TARGET_CYPRESS));
  ok(calclLink(&image, &object, 1));
  ok(calclFreeObject(object));
  return image;
}

struct Program {
  CALmodule module = 0;
  CALfunc func = 0;
};

/// CAL with device 0 open and one context.
class CalTest : public testing::Test {
 protected:
  void SetUp() override { start(); }
  void TearDown() override { calShutdown(); }

  void start() {
    ok(calInit());
    ok(calDeviceOpen(&device, 0));
    ok(calCtxCreate(&context, device));
  }

  /// Zeros that outlast CAL, on a multiple of 256 bytes but not of a page.
  void* host_memory(std::size_t bytes) {
    const Bytes& block = blocks_.emplace_back(bytes + 2 * 4096);
    return reinterpret_cast<void*>(
        (reinterpret_cast<std::uintptr_t>(block.data()) + 4095) / 4096 * 4096 + 256);
  }

  Surface make(Kind kind, CALuint width, CALuint height, Format format = kUint1,
               void* memory = nullptr) {
    Surface surface{0, 0, width * format.bytes, format.bytes, height, memory};
    if (kind == Kind::local) {
      ok(calResAllocLocal2D(&surface.res, device, width, height, format.value, 0));
    } else if (kind == Kind::remote) {
      ok(calResAllocRemote2D(&surface.res, &device, 1, width, height, format.value, 0));
    } else {
      const CALuint bytes = surface.row_bytes * height;
      if (memory == nullptr) surface.memory = host_memory(bytes);
      ok(create_2d()(&surface.res, device, surface.memory, width, height, format.value, bytes, 0));
    }
    ok(calCtxGetMem(&surface.mem, context, surface.res));
    return surface;
  }

  template <class Value>
  Surface make_with(const std::vector<Value>& values, Kind kind, CALuint width, CALuint height,
                    Format format = kUint1) {
    const Surface surface = make(kind, width, height, format);
    surface.write(values);
    return surface;
  }

  static PFNCALRESCREATE2D create_2d() {
    return extension<PFNCALRESCREATE2D>(CAL_EXT_RES_CREATE, "calResCreate2D");
  }

  CALevent copy(const Surface& source, const Surface& destination) {
    CALevent event = 0;
    ok(calMemCopy(&event, context, source.mem, destination.mem, 0));
    return event;
  }

  /// By polling alone.
  CALresult outcome(CALevent event) {
    CALresult result = CAL_RESULT_PENDING;
    while (result == CAL_RESULT_PENDING) result = calCtxIsEventDone(context, event);
    return result;
  }

  void finish(CALevent event) { ok(outcome(event)); }

  Program load(const std::string& source, CALlanguage language = CAL_LANGUAGE_IL) {
    Program program;
    CALimage image = compile(source, language);
    const CALresult loaded = calModuleLoad(&program.module, context, image);
    ok(calclFreeImage(image));
    ok(loaded);
    ok(calModuleGetEntry(&program.func, context, program.module, "main"));
    return program;
  }

  CALname name(const Program& program, const std::string& text) {
    CALname handle = 0;
    ok(calModuleGetName(&handle, context, program.module, text.c_str()));
    return handle;
  }

  void bind(const Program& program, const std::map<std::string, Surface>& surfaces) {
    for (const auto& [text, surface] : surfaces)
      ok(calCtxSetMem(context, name(program, text), surface.mem));
  }

  CALevent run(const Program& program, const CALdomain& domain) {
    CALevent event = 0;
    ok(calCtxRunProgram(&event, context, program.func, &domain));
    return event;
  }

  CALdevice device = 0;
  CALcontext context = 0;

 private:
  std::vector<Bytes> blocks_;
};

/// o0 = i0 + cb0[0].x, in integers.
inline constexpr const char* kAddConstantIl = R"(il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_cb cb0[1]
dcl_output_generic o0
sample_resource(0)_sampler(0) r0, vWinCoord0.xy
iadd o0, r0, cb0[0].xxxx
end
)";

inline Words plus(Words words, std::uint32_t addend) {
  for (std::uint32_t& word : words) word += addend;
  return words;
}

}  // namespace clferry::cal::test
