// il: kernels translated from AMD IL beside the same algorithms written in OpenCL C, and the time
// that translating takes.

#include "harness/suite.hpp"
#include "il_kernels.hpp"

#include <clferry/il/launch.hpp>
#include <support/plain_opencl.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace clferry::bench {
namespace {

using Word = std::uint32_t;

/// A job on squares of `side`. The last surface is the output; the others hold `input(index)`.
struct IlJob {
  std::string_view il;
  std::string_view opencl;
  Word side = 0;
  il::Launch launch;
  /// The work-group that suits the hand-written kernel, on a GPU.
  std::array<std::size_t, 3> group_by_hand{};
  Word (*input)(std::size_t word) = nullptr;
  std::function<Word(std::size_t word)> expected;
  double flops = 0;
};

/// Small whole numbers, so that sums are exact in any order.
int small_number(std::size_t index) {
  return static_cast<int>(static_cast<Word>(index + 1) * 2654435761U >> 28) - 8;
}

Word float_word(std::size_t word) {
  return std::bit_cast<Word>(static_cast<float>(small_number(word)));
}

Word half_of(double value, std::size_t word) {
  return std::bit_cast<std::array<Word, 2>>(value)[word % 2];
}

il::Launch pixels(std::size_t surfaces, const il::Surface& each, Word side) {
  return {.surfaces = std::vector(surfaces, each), .domain = {0, 0, side, side}};
}

IlJob copy_job(Word side) {
  return {kCopyIl,     kCopyOpenCl, side,      pixels(2, {il::Format::float32_4, side, side}, side),
          {128, 2, 1}, float_word,  float_word};
}

IlJob stencil_job(Word side) {
  const auto expected = [side](std::size_t word) {
    const std::size_t x = word % side;
    const std::size_t y = word / side;
    const int around =
        small_number(word - (x > 0 ? 1 : 0)) + small_number(word + (x + 1 < side ? 1 : 0)) +
        small_number(word - (y > 0 ? side : 0)) + small_number(word + (y + 1 < side ? side : 0));
    return std::bit_cast<Word>(static_cast<float>(around - 4 * small_number(word)));
  };
  return {
      kStencilIl,  kStencilOpenCl, side,    pixels(2, {il::Format::float32_1, side, side}, side),
      {128, 2, 1}, float_word,     expected};
}

IlJob dgemm_job(Word side) {
  const auto input = [](std::size_t word) { return half_of(small_number(word / 2), word); };
  const auto expected = [side](std::size_t word) {
    int sum = 0;
    for (std::size_t k = 0; k < side; ++k) {
      sum += small_number(k * side + word / 2 / side) * small_number(k * side + word / 2 % side);
    }
    return half_of(sum, word);
  };
  return {kDgemmIl,   kDgemmOpenCl,
          side,       pixels(3, {il::Format::float64_2, side / 2, side}, side / 4),
          {4, 16, 1}, input,
          expected,   2.0 * side * side * side};
}

IlJob hash_job(Word side) {
  const auto expected = [](std::size_t word) {
    Word state = float_word(word);
    for (Word round = 0; round < 256; ++round) {
      state = std::rotl(state + round, 13);
      state = (state ^ state >> 15) * 0x9E3779B1U;
    }
    return state;
  };
  const il::Launch launch{
      .surfaces = std::vector(2, il::Surface{il::Format::unsigned_int32_4, side, side}),
      .group_size = {256, 1, 1},
      .group_count = {side * side / 256, 1, 1}};
  return {kHashIl, kHashOpenCl, side, launch, {256, 1, 1}, float_word, expected};
}

bool takes_nvidia_options(cl_device_id device) {
  std::string extensions(1 << 16, '\0');
  support::check(
      clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, extensions.size(), extensions.data(), nullptr),
      "clGetDeviceInfo");
  return extensions.find("cl_nv_compiler_options") != std::string::npos;
}

/// The buffers and the two kernels of a job.
class IlRace {
 public:
  IlRace(const Engine& engine, IlJob job)
      : engine_(engine),
        job_(std::move(job)),
        queue_(support::create_queue(engine.context(), engine.device())) {
    const il::Surface& surface = job_.launch.surfaces.back();
    host_.resize(std::size_t{surface.width} * surface.height *
                 il::describe(surface.format).element_bytes / 4);
    for (std::size_t word = 0; word < host_.size(); ++word) host_[word] = job_.input(word);
    for (std::size_t i = 0; i < job_.launch.surfaces.size(); ++i) {
      buffers_.push_back(engine.allocate(bytes()));
      engine.upload(buffers_.back(), host_).wait();
    }
    const il::Program program = il::Program::compile(job_.il);
    plan_ = il::plan_launch(program, job_.launch);
    const il::KernelSource source = il::translate(program, plan_.variant);
    // The hand-written kernel gets the same register allowance, which helps it as much.
    const std::string tuning = takes_nvidia_options(engine.device()) ? source.nvidia_options : "";
    translated_ = engine.build(source.text, source.name, source.options + tuning);
    set_translated_arguments();
    by_hand_ = engine.build(job_.opencl, "by_hand", tuning);
    for (std::size_t i = 0; i < buffers_.size(); ++i) set_buffer(by_hand_, i, i);
    set(by_hand_, buffers_.size(), sizeof job_.side, &job_.side);
  }

  [[nodiscard]] std::size_t bytes() const { return host_.size() * sizeof(Word); }

  void spoil_output() {
    const Word spoilt = 0xDEADBEEF;
    support::check(clEnqueueFillBuffer(queue_.get(), buffers_.back().native(), &spoilt,
                                       sizeof spoilt, 0, bytes(), 0, nullptr, nullptr),
                   "clEnqueueFillBuffer");
    support::check(clFinish(queue_.get()), "clFinish");
  }

  void run(bool translated) {
    support::check(
        clEnqueueNDRangeKernel(queue_.get(), (translated ? translated_ : by_hand_).native(), 3,
                               nullptr, plan_.range.global_size.data(),
                               (translated ? plan_.range.local_size : job_.group_by_hand).data(), 0,
                               nullptr, nullptr),
        "clEnqueueNDRangeKernel");
    support::check(clFinish(queue_.get()), "clFinish");
  }

  /// Compares a few thousand words, from the first to the last, with the host's own answers.
  void check() {
    engine_.download(host_, buffers_.back()).wait();
    constexpr std::size_t kProbes = 2048;
    for (std::size_t probe = 0; probe <= kProbes + 1; ++probe) {
      const std::size_t word = probe * (host_.size() - 1) / (kProbes + 1);
      if (host_[word] == job_.expected(word)) continue;
      throw std::runtime_error(fmt::format("word {} of the result is {:#x}, not {:#x}", word,
                                           host_[word], job_.expected(word)));
    }
  }

 private:
  static void set(const Kernel& kernel, std::size_t index, std::size_t size, const void* value) {
    support::check(clSetKernelArg(kernel.native(), static_cast<cl_uint>(index), size, value),
                   "clSetKernelArg");
  }

  void set_buffer(const Kernel& kernel, std::size_t index, std::size_t buffer) const {
    cl_mem memory = buffers_.at(buffer).native();
    set(kernel, index, sizeof(cl_mem), &memory);
  }

  void set_translated_arguments() const {
    for (std::size_t index = 0; index < plan_.arguments.size(); ++index) {
      const il::Argument& argument = plan_.arguments[index];
      if (argument.buffer) {
        set_buffer(translated_, index, *argument.buffer);
      } else {
        set(translated_, index, argument.size, argument.value.data());
      }
    }
  }

  const Engine& engine_;
  IlJob job_;
  support::Owned<cl_command_queue> queue_;
  std::vector<Word> host_;
  std::vector<Buffer> buffers_;
  il::LaunchPlan plan_;
  Kernel translated_;
  Kernel by_hand_;
};

Comparison compare_kernels(const Engine& engine, const IlJob& job) {
  const auto race = std::make_shared<IlRace>(engine, job);
  Comparison comparison{.bytes = job.launch.surfaces.size() * race->bytes(), .samples_per_turn = 3};
  for (const bool translated : {true, false}) {
    comparison.contenders.push_back(
        {translated ? "clferry" : "opencl", [race] { race->spoil_output(); },
         [race, translated](std::size_t) { race->run(translated); }, [race] { race->check(); }});
  }
  if (job.flops == 0) return comparison;
  comparison.annotate = [flops_per_byte = job.flops / static_cast<double>(comparison.bytes)](
                            std::map<std::string, double>& counters) {
    counters["GFLOPs"] = counters["GBps"] * flops_per_byte;
    counters["opencl_GFLOPs"] = counters["opencl_GBps"] * flops_per_byte;
  };
  return comparison;
}

/// Four-lane arithmetic, samples, branches and calls, on a thousand registers.
std::string long_program(std::size_t lines) {
  std::string text = "il_ps_2_0\ndcl_cb cb0[1]\ndcl_resource_id(0)_type(2d,unnorm)\n";
  for (std::size_t step = 0; step < lines / 7; ++step) {
    text += fmt::format(
        "mad r{0}, r{1}.yzwx, cb0[0], r{2}_neg(xyzw)\nsample_resource(0)_sampler(0) r{1}, r{0}.xy\n"
        "if_logicalnz r{1}.x\n  bitalign r{2}, r{0}, r{1}, r{2}.x\n  call 1\nendif\n"
        "dadd g[{0}].zw, r{0}.xy, r{2}.zw\n",
        step % 1000, (step + 1) % 1000, (step + 2) % 1000);
  }
  return text + "mov o0, r0\nendmain\nfunc 1\niadd r0, r0, r1\nret\nend\n";
}

/// Time is linear if `vs_tenfold` is near 10.
Comparison compare_translations(std::size_t lines) {
  const auto contender = [](std::string name, std::size_t size) {
    const auto source = std::make_shared<std::string>();
    return Contender{std::move(name), [source] { source->clear(); },
                     [source, text = long_program(size)](std::size_t) {
                       const il::Program program = il::Program::compile(text);
                       *source = il::translate(program, il::default_variant(program)).text;
                     },
                     [source, size] {
                       if (static_cast<std::size_t>(
                               std::count(source->begin(), source->end(), '\n')) < size / 2) {
                         throw std::runtime_error("the translation has lost most of the program");
                       }
                     }};
  };
  return {.contenders = {contender("clferry", lines), contender("tenfold", 10 * lines)}};
}

void add_il(Suite& suite) {
  const Engine& engine = suite.workbench().engine();
  const auto add = [&](std::string_view name, IlJob (*job)(Word), Word gpu_side, Word other_side) {
    const bool gpu = engine.info().kind != DeviceKind::cpu;
    const Word side = suite.quick() ? 128 : gpu ? gpu_side : other_side;
    suite.add(fmt::format("il/{}/{}x{}", name, side, side),
              [&engine, job, side] { return compare_kernels(engine, job(side)); });
  };
  add("copy", copy_job, 4096, 2048);
  add("stencil", stencil_job, 8192, 4096);
  add("hash", hash_job, 2048, 256);
  if (engine.info().has_fp64) {
    add("dgemm", dgemm_job, 4096, 512);
  } else {
    Suite::skip("il/dgemm", "the device has no doubles");
  }
  const std::size_t lines = suite.quick() ? 70 : 7000;
  suite.add(fmt::format("il/translate/{}lines", lines),
            [lines] { return compare_translations(lines); });
}

const Family kIl(add_il);

}  // namespace
}  // namespace clferry::bench
