#pragma once

#include <clferry/error.hpp>

#include "system.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace clferry::test {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

/// Whether `call` throws an `Error` with this code and with `text` in its message.
template <class Call>
::testing::AssertionResult throws(ErrorCode code, const std::string& text, Call&& call) {
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    if (error.code() == code && std::string(error.what()).find(text) != std::string::npos) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure()
           << "code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

template <class Call>
::testing::AssertionResult rejects(const std::string& text, Call&& call) {
  return throws(ErrorCode::invalid_argument, text, call);
}

}  // namespace clferry::test
