// first_launch: the time from the text of a long kernel to its first result, which is mostly the
// driver's compiler. Every sample has a constant of its own, so that no cache can help.

#include "harness/suite.hpp"

#include <clferry/il/launch.hpp>
#include <support/plain_opencl.hpp>

#include <fmt/format.h>

#include <bit>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>

namespace clferry::bench {
namespace {

/// Each kernel reads four words a thread from one buffer, and writes four to another.
constexpr std::uint32_t kLongKernelThreads = 64;

using LongKernelWords = std::array<std::uint32_t, 4 * kLongKernelThreads>;

/// A kernel in IL or in OpenCL C, where SALT stands for the sample's constant.
struct LongKernel {
  std::string name;
  bool is_il = false;
  std::string text;
};

struct LongJob {
  std::array<LongKernel, 2> kernels;
  /// What the kernels do to the words, before they apply the constant with an exclusive or.
  std::function<void(LongKernelWords&)> on_host;
};

std::string repeat_text(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

LongKernel in_il(std::string name, const std::string& body, std::string_view functions = {}) {
  return {std::move(name), true,
          fmt::format("il_ps_2_0\ndcl_resource_id(0)_type(2d,unnorm)\n"
                      "dcl_literal l0, 5, 27, 0x9E3779B9, SALT\ndcl_literal l1, -1.0, 3.0, 0, 0\n"
                      "sample_resource(0)_sampler(0) r0, vWinCoord0.xy\n"
                      "{}ixor o0, r0, l0.w\nendmain\n{}end\n",
                      body, functions)};
}

LongKernel in_opencl(const std::string& body) {
  return {"opencl", false,
          fmt::format("#pragma OPENCL FP_CONTRACT OFF\n"
                      "kernel void by_hand(global const uint4* in, global uint4* out) {{\n"
                      "const uint thread = get_global_id(0);\nuint4 x = in[thread];\n"
                      "{}out[thread] = x ^ SALTu;\n}}\n",
                      body)};
}

std::string mixing_round(std::string_view from, std::string_view to) {
  return fmt::format(
      "ishl r1, {0}, l0.x\nushr r2, {0}, l0.y\nior r1, r1, r2\nixor r1, r1, {0}\n"
      "iadd {1}, r1, l0.z\n",
      from, to);
}

auto mix_on_host(std::size_t rounds) {
  return [rounds](LongKernelWords& words) {
    for (std::uint32_t& x : words) {
      for (std::size_t round = 0; round < rounds; ++round) x = (std::rotl(x, 5) ^ x) + 0x9E3779B9U;
    }
  };
}

LongJob integer_job(std::size_t instructions) {
  const std::size_t rounds = instructions / 5;
  return {{in_il("clferry", repeat_text(mixing_round("r0", "r0"), rounds)),
           in_opencl(repeat_text("x = ((x << 5 | x >> 27) ^ x) + 0x9E3779B9u;\n", rounds))},
          mix_on_host(rounds)};
}

/// The same rounds as a naive compiler writes them, in calls with chains of moves around each.
LongJob calls_job(std::size_t rounds) {
  std::string calls;
  for (std::size_t round = 0; round < rounds; ++round) {
    calls += fmt::format("mov r{0}, r0\nmov r10, r{0}\ncall 1\nmov r{1}, r19\nmov r0, r{1}\n",
                         100 + 2 * round, 101 + 2 * round);
  }
  const std::string functions =
      "func 1\nmov r11, r10\nmov r20, r11\ncall 2\nmov r12, r29\nmov r19, r12\nret\n"
      "func 2\nmov r21, r20\nmov r22, r21\n" +
      mixing_round("r22", "r25") + "mov r26, r25\nmov r29, r26\nret\n";
  return {{in_il("clferry", calls, functions),
           in_il("direct", repeat_text(mixing_round("r0", "r0"), rounds))},
          mix_on_host(rounds)};
}

/// The values stay small whole numbers, which are exact.
LongJob mad_job(std::size_t count) {
  return {
      {in_il("clferry", "utof r0, r0\nutof r1, l0.x\nadd r1, r0, r1\n" +
                            repeat_text("mad r0, r0, l1.x, r1\nmad r0, r1, l1.y, r0\n", count / 2) +
                            "ftoi r0, r0\n"),
       in_opencl("float4 a = convert_float4(x), b = a + 5.0f;\n" +
                 repeat_text("a = a * -1.0f + b;\na = b * 3.0f + a;\n", count / 2) +
                 "x = as_uint4(convert_int4(a));\n")},
      [count](LongKernelWords& words) {
        for (std::uint32_t& x : words) {
          const std::uint32_t b = x + 5;
          for (std::size_t i = 0; i < count / 2; ++i) x = 4 * b - x;
        }
      }};
}

/// Each thread adds its neighbour's first word to its own, over and over.
LongJob lds_job(std::size_t accesses) {
  const std::size_t rounds = accesses / 2;
  const std::string il =
      "il_cs_2_0\ndcl_num_thread_per_group 64\ndcl_raw_srv_id(0)\ndcl_raw_uav_id(0)\n"
      "dcl_lds_id(0) 256\ndcl_literal l0, 16, 4, 63, SALT\n"
      "umul r1.xy, vTid.x, l0\nsrv_raw_load_id(0) r0, r1.x\n"
      "iadd r1.z, vTid.x, l0.z\niand r1.z, r1.z, l0.z\numul r1.z, r1.z, l0.y\n" +
      repeat_text("lds_store_id(0) r1.y, r0.x\nlds_load_id(0) r2.x, r1.z\niadd r0.x, r0.x, r2.x\n",
                  rounds) +
      "ixor r0, r0, l0.w\nuav_raw_store_id(0) mem, r1.x, r0\nend\n";
  return {
      {LongKernel{"clferry", true, il},
       in_opencl("local uint shared[64];\n" +
                 repeat_text("shared[thread] = x.x;\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
                             "x.x += shared[(thread + 63) % 64];\nbarrier(CLK_LOCAL_MEM_FENCE);\n",
                             rounds))},
      [rounds](LongKernelWords& words) {
        for (std::size_t round = 0; round < rounds; ++round) {
          const LongKernelWords before = words;
          for (std::size_t at = 0; at < words.size(); at += 4) {
            words[at] += before[(at + words.size() - 4) % words.size()];
          }
        }
      }};
}

class FirstLaunch {
 public:
  FirstLaunch(const Engine& engine, const LongJob& job)
      : engine_(engine), queue_(support::create_queue(engine.context(), engine.device())) {
    std::iota(expected_.begin(), expected_.end(), 1);
    engine.upload(buffers_[0], expected_).wait();
    job.on_host(expected_);
  }

  void run(const LongKernel& kernel) {
    salt_ = std::random_device()();
    std::string text = kernel.text;
    text.replace(text.find("SALT"), 4, std::to_string(salt_));
    if (!kernel.is_il) {
      const std::array<std::size_t, 3> threads{kLongKernelThreads, 1, 1};
      return launch(engine_.build(text, "by_hand"), {{}, {{0}, {1}}, {{}, threads, threads}});
    }
    const il::Program program = il::Program::compile(text);
    const il::LaunchPlan plan = il::plan_launch(
        program, {.surfaces = {2, il::Surface{il::Format::unsigned_int32_4, kLongKernelThreads}},
                  .domain = {0, 0, kLongKernelThreads, 1},
                  .group_size = {kLongKernelThreads, 1, 1},
                  .group_count = {1, 1, 1}});
    const il::KernelSource source = il::translate(program, plan.variant);
    launch(engine_.build(source.text, source.name, source.options), plan);
  }

  void check() const {
    LongKernelWords words{};
    engine_.download(words, buffers_[1]).wait();
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (words[at] == (expected_[at] ^ salt_)) continue;
      throw std::runtime_error(fmt::format("word {} of the result is {:#x}, not {:#x}", at,
                                           words[at], expected_[at] ^ salt_));
    }
  }

 private:
  void launch(const Kernel& kernel, const il::LaunchPlan& plan) const {
    cl_uint index = 0;
    for (const il::Argument& argument : plan.arguments) {
      cl_mem memory = buffers_.at(argument.buffer.value_or(0)).native();
      support::check(
          argument.buffer
              ? clSetKernelArg(kernel.native(), index, sizeof(cl_mem), &memory)
              : clSetKernelArg(kernel.native(), index, argument.size, argument.value.data()),
          "clSetKernelArg");
      ++index;
    }
    support::check(clEnqueueNDRangeKernel(queue_.get(), kernel.native(), 3, nullptr,
                                          plan.range.global_size.data(),
                                          plan.range.local_size.data(), 0, nullptr, nullptr),
                   "clEnqueueNDRangeKernel");
    support::check(clFinish(queue_.get()), "clFinish");
  }

  const Engine& engine_;
  support::Owned<cl_command_queue> queue_;
  std::array<Buffer, 2> buffers_{engine_.allocate(sizeof(LongKernelWords)),
                                 engine_.allocate(sizeof(LongKernelWords))};
  LongKernelWords expected_{};
  std::uint32_t salt_ = 0;
};

void add_first_launches(Suite& suite) {
  const Engine& engine = suite.workbench().engine();
  const auto add = [&](std::string_view name, LongJob (*make_job)(std::size_t), std::size_t size) {
    if (suite.quick()) size = 10;
    suite.add(fmt::format("first_launch/{}/{}", name, size), [&engine, make_job, size] {
      const LongJob job = make_job(size);
      const auto first = std::make_shared<FirstLaunch>(engine, job);
      Comparison comparison{.warm_up = false};
      for (const LongKernel& kernel : job.kernels) {
        comparison.contenders.push_back({kernel.name,
                                         {},
                                         [first, kernel](std::size_t) { first->run(kernel); },
                                         [first] { first->check(); }});
      }
      return comparison;
    });
  };
  add("integer", integer_job, 7000);
  add("mad", mad_job, 700);
  add("calls", calls_job, 700);
  add("lds", lds_job, 100);
}

const Family kFirstLaunches(add_first_launches);

}  // namespace
}  // namespace clferry::bench
