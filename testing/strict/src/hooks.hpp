#pragma once

#include <cstring>
#include <new>
#include <tuple>
#include <type_traits>
#include <utility>

#include "driver.hpp"

namespace clferry::strict {

/// Who counts a call towards the injected fault: its entry, before any work, or the function.
enum class Counting { on_entry, by_itself };

/// The checks at the start of every call. Returns the driver's mutex, locked.
std::unique_lock<std::mutex> enter(const char* call, Counting counting);

/// Makes an OpenCL entry point of a function that runs under the mutex and throws `Refusal`.
/// Where OpenCL returns the status through the last argument, the function sees it preset to
/// CL_SUCCESS and never null.
template <auto Function, class Signature = decltype(Function)>
struct Entry;

template <auto Function, class Result, class... Arguments>
struct Entry<Function, Result (*)(Arguments...)> {
  static inline const char* name = "";
  static inline Counting counting = Counting::on_entry;

  static Result CL_API_CALL call(Arguments... arguments) {
    std::tuple<Arguments...> passed{arguments...};
    if constexpr (std::is_same_v<Result, cl_int>) {
      return guarded([&] { return std::apply(Function, passed); });
    } else {
      cl_int own_status = CL_SUCCESS;
      cl_int* wanted = std::exchange(std::get<sizeof...(Arguments) - 1>(passed), &own_status);
      Result result = nullptr;
      const cl_int status = guarded([&] {
        result = std::apply(Function, passed);
        return own_status;
      });
      if (wanted != nullptr) *wanted = status;
      return result;
    }
  }

 private:
  template <class Body>
  static cl_int guarded(const Body& body) {
    try {
      const auto lock = enter(name, counting);
      return body();
    } catch (const Refusal& refusal) {
      return refusal.status;
    } catch (const std::bad_alloc&) {
      return CL_OUT_OF_HOST_MEMORY;
    }
  }
};

template <auto Function>
auto entry(const char* name, Counting counting = Counting::on_entry) {
  Entry<Function>::name = name;
  Entry<Function>::counting = counting;
  return &Entry<Function>::call;
}

/// Replacements for the function in one member of the dispatch table.
template <auto Member,
          class Signature = std::remove_cvref_t<decltype(std::declval<cl_icd_dispatch>().*Member)>>
struct Replacement;

template <auto Member, class Result, class... Arguments>
struct Replacement<Member, Result (*)(Arguments...)> {
  static Result forward(Arguments... arguments) {
    const Unlocked unlocked;
    return (driver().real->*Member)(arguments...);
  }

  static Result refuse(Arguments...) {
    driver().report(Rule::unsupported_call, std::string(current_call) + " is not supported");
    throw Refusal{CL_INVALID_OPERATION};
  }
};

#define STRICT_HOOK(call, function) table.call = entry<function>(#call)
#define STRICT_HOOK_COUNTING_ITSELF(call, function) \
  table.call = entry<function>(#call, Counting::by_itself)
#define STRICT_FORWARD(call) STRICT_HOOK(call, Replacement<&cl_icd_dispatch::call>::forward)
#define STRICT_REFUSE(call) STRICT_HOOK(call, Replacement<&cl_icd_dispatch::call>::refuse)

/// The last three arguments of a clGet*Info call.
struct Answer {
  std::size_t capacity;
  void* value;
  std::size_t* size;

  cl_int bytes(const void* source, std::size_t count) const {
    if (value != nullptr) {
      require(capacity >= count, CL_INVALID_VALUE);
      std::memcpy(value, source, count);
    }
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }
  cl_int text(const std::string& source) const { return bytes(source.c_str(), source.size() + 1); }
  template <class T>
  cl_int operator()(const T& source) const {
    return bytes(&source, sizeof(T));
  }
};

// Each puts one group of entry points in the table.
void hook_platform(cl_icd_dispatch& table);
void hook_queues(cl_icd_dispatch& table);
void hook_events(cl_icd_dispatch& table);
void hook_buffers(cl_icd_dispatch& table);
void hook_images(cl_icd_dispatch& table);
void hook_buffer_commands(cl_icd_dispatch& table);
void hook_maps(cl_icd_dispatch& table);
void hook_kernels(cl_icd_dispatch& table);

/// The entry point of cl_nv_create_buffer.
void* create_buffer_nv_address();

}  // namespace clferry::strict
