#pragma once

#include <CL/cl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "strict/control.hpp"

namespace clferry::strict {

/// A test that needs the strict driver. It fails if it leaves a violation or a live object, and
/// the next test finds the driver as this one did.
class Test : public ::testing::Test {
 protected:
  void SetUp() override {
    cl_uint platforms = 0;
    clGetPlatformIDs(0, nullptr, &platforms);
    if (!loaded()) GTEST_SKIP() << "OPENCL_LAYERS is not set, or this OpenCL loader ignores it";
    // A forked copy of this process would have a driver with no threads.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    reset_counters();
  }

  void TearDown() override {
    start_device();
    inject({});
    configure(original_);
    expect_clean();
  }

  static void expect_clean() {
    wait_until_idle();
    for (const Violation& violation : take_violations()) ADD_FAILURE() << violation.message;
    EXPECT_THAT(live_objects(), ::testing::IsEmpty());
  }

  /// Takes the violations so far, and gives their rules.
  static std::vector<Rule> broken_rules() {
    std::vector<Rule> rules;
    for (const Violation& violation : take_violations()) rules.push_back(violation.rule);
    return rules;
  }

  /// Changes one setting for the rest of the test.
  template <class Field, class Value>
  static void set(Field Settings::*field, Value value) {
    Settings changed = settings();
    changed.*field = value;
    configure(changed);
  }

 private:
  Settings original_ = settings();
};

}  // namespace clferry::strict
