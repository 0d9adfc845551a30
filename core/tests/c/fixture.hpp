#pragma once

#include <clferry/clferry.h>

#include "../engine/fixture.hpp"

#include <functional>
#include <string>
#include <vector>

/// Ends the test, with the library's message, unless the call succeeds.
#define ASSERT_OK(call) ASSERT_EQ(call, CLFERRY_SUCCESS) << clferry_last_error()
#define EXPECT_OK(call) EXPECT_EQ(call, CLFERRY_SUCCESS) << clferry_last_error()

namespace clferry::test {

/// Whether a call has returned `wanted`, and left a message with `text` in it.
inline ::testing::AssertionResult fails(clferry_status status, clferry_status wanted,
                                        const std::string& text) {
  const std::string message = clferry_last_error();
  if (status == wanted && message.find(text) != std::string::npos)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "status " << status << ": " << message;
}

inline ::testing::AssertionResult refuses(clferry_status status, const std::string& text) {
  return fails(status, CLFERRY_ERROR_INVALID_ARGUMENT, text);
}

/// A struct of zeros with its size set.
template <class Struct>
Struct sized() {
  Struct value = {};
  value.struct_size = sizeof(Struct);
  return value;
}

/// Releases a handle at the end of its scope. `out()` is the place for a call to store it.
template <class Handle, clferry_status (*kRelease)(Handle*)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Owned() { reset(); }

  void reset() { EXPECT_OK(kRelease(std::exchange(handle_, nullptr))); }
  Handle** out() { return &handle_; }
  operator Handle*() const { return handle_; }

 private:
  Handle* handle_ = nullptr;
};

using CEngine = Owned<clferry_engine, clferry_engine_release>;
using CEvent = Owned<clferry_event, clferry_event_release>;
using CBuffer = Owned<clferry_buffer, clferry_buffer_release>;
using CKernel = Owned<clferry_kernel, clferry_kernel_release>;

/// An engine of the C interface, in the context of the C++ engine of `EngineTest`.
class CTest : public EngineTest {
 protected:
  void SetUp() override {
    auto options = sized<clferry_options>();
    options.path = CLFERRY_PATH_MODE_STAGED;
    ASSERT_OK(clferry_engine_attach(engine.context(), engine.device(), &options, c_engine.out()));
    ASSERT_OK(clferry_wrap_kernel(c_engine, triple().native(), c_triple.out()));
  }

  template <class Container>
  CBuffer c_filled(const Container& values) const {
    CBuffer buffer;
    EXPECT_OK(clferry_wrap(c_engine, filled(values).native(), buffer.out()));
    return buffer;
  }

  /// Reads through the C++ interface, so that a mistake in C's offsets cannot cancel itself out.
  template <class Container = Words>
  Container c_contents(const clferry_buffer* buffer) const {
    cl_mem native = nullptr;
    EXPECT_OK(clferry_buffer_get_native(buffer, &native));
    return contents<Container>(engine.wrap(native));
  }

  static CEvent wrapped(const Gate& gate) {
    CEvent event;
    EXPECT_OK(clferry_wrap_event(gate.event(), event.out()));
    return event;
  }

  CEngine c_engine;
  CKernel c_triple;
};

}  // namespace clferry::test
