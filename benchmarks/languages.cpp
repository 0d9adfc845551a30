// The C++ and the C side of languages.py, which loads this module so that all three languages take
// turns on the same memory in one process.

#include <clferry/clferry.h>
#include <clferry/clferry.hpp>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <string_view>

namespace {

using Words = std::span<std::uint32_t>;

/// The jobs through the C++ interface.
class CppJobs {
 public:
  CppJobs(cl_context context, cl_device_id device, cl_mem buffer, cl_kernel kernel)
      : engine_(clferry::Engine::attach(context, device)),
        buffer_(engine_.wrap(buffer)),
        kernel_(kernel) {}

  void upload(Words in) const { engine_.upload(buffer_, in).wait(); }
  void download(Words out) const {
    engine_.download(out, buffer_.slice(0, out.size_bytes())).wait();
  }
  void stream(Words in, Words out) const {
    const auto compute = [&](const clferry::Chunk& chunk) {
      return chunk.launch(kernel_, chunk.inputs[0], chunk.outputs[0]);
    };
    engine_.stream({.inputs = {in}, .outputs = {out}}, compute).wait();
  }

 private:
  clferry::Engine engine_;
  clferry::Buffer buffer_;
  cl_kernel kernel_;
};

/// The same jobs through the C interface.
class CJobs {
 public:
  CJobs(cl_context context, cl_device_id device, cl_mem buffer, cl_kernel kernel) {
    check(clferry_engine_attach(context, device, nullptr, &engine_));
    check(clferry_wrap(engine_, buffer, &buffer_));
    check(clferry_wrap_kernel(engine_, kernel, &kernel_));
  }
  CJobs(const CJobs&) = delete;
  ~CJobs() {
    clferry_kernel_release(kernel_);
    clferry_buffer_release(buffer_);
    clferry_engine_release(engine_);
  }

  void upload(Words in) const {
    check(clferry_upload(engine_, buffer_, 0, in.data(), in.size_bytes(), 0, nullptr, nullptr));
  }
  void download(Words out) const {
    check(clferry_download(engine_, out.data(), buffer_, 0, out.size_bytes(), 0, nullptr, nullptr));
  }
  void stream(Words in, Words out) const {
    clferry_stream_input input = {};
    clferry_stream_output output = {};
    const auto describe = [](auto& port, Words words) {
      port.struct_size = sizeof(port);
      port.element_bytes = sizeof(std::uint32_t);
      port.data = words.data();
      port.bytes = words.size_bytes();
    };
    describe(input, in);
    describe(output, out);
    const clferry_stream_spec spec = {sizeof(spec), 1,      &input, 1, &output, 0, 0, 0,
                                      nullptr,      nullptr};
    check(clferry_stream(engine_, &spec, compute, kernel_, 0, nullptr, nullptr));
  }

 private:
  static void check(clferry_status status) {
    if (status != CLFERRY_SUCCESS) throw std::runtime_error(clferry_last_error());
  }

  static clferry_status CLFERRY_CALL compute(void* kernel, const clferry_chunk* chunk) {
    const clferry_argument arguments[] = {clferry_value_argument(chunk->inputs, sizeof(cl_mem)),
                                          clferry_value_argument(chunk->outputs, sizeof(cl_mem))};
    return clferry_chunk_launch(chunk, static_cast<clferry_kernel*>(kernel), nullptr, 2, arguments);
  }

  clferry_engine* engine_ = nullptr;
  clferry_buffer* buffer_ = nullptr;
  clferry_kernel* kernel_ = nullptr;
};

struct Session {
  CppJobs cpp;
  CJobs c;
};

template <class Jobs>
double seconds_of(const Jobs& jobs, std::string_view job, Words in, Words out) {
  const auto start = std::chrono::steady_clock::now();
  if (job == "upload") {
    jobs.upload(in);
  } else if (job == "download") {
    jobs.download(out);
  } else {
    jobs.stream(in, out);
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

// A failure is printed, and gives null or a negative time.
extern "C" {

CLFERRY_API void* languages_open(cl_context context, cl_device_id device, cl_mem buffer,
                                 cl_kernel kernel) try {
  return new Session{{context, device, buffer, kernel}, {context, device, buffer, kernel}};
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return nullptr;
}

CLFERRY_API double languages_time(void* session, const char* language, const char* job,
                                  std::uint32_t* in, std::uint32_t* out, std::size_t words) try {
  const Session& both = *static_cast<Session*>(session);
  return std::string_view(language) == "C" ? seconds_of(both.c, job, {in, words}, {out, words})
                                           : seconds_of(both.cpp, job, {in, words}, {out, words});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return -1;
}

CLFERRY_API void languages_close(void* session) { delete static_cast<Session*>(session); }
}
