// A Boost.Compute program that has its context, queue and containers already, and takes clferry in
// for the copies. Its own commands stay on its own queue, behind its own lock.

#include <clferry/clferry.hpp>
#include <support/command_line.hpp>

#include <fmt/format.h>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/functional/integer.hpp>

#include <bit>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace {

namespace compute = boost::compute;

/// A vector's buffer has room to grow, so only a part of it holds values.
clferry::BufferView values_of(const clferry::Engine& engine, const compute::vector<cl_uint>& all) {
  return engine.wrap(all.get_buffer().get()).slice(0, all.size() * sizeof(cl_uint));
}

int run(clferry::support::Arguments arguments) {
  unsigned count = 1 << 22;
  std::string selector;
  clferry::support::CommandLine line(
      "boost_compute_guest", "",
      "Fills a boost::compute::vector with clferry, counts bits with Boost.Compute, and reads the\n"
      "result with clferry.");
  line.number("count", "how many values", count, 1, 1 << 28);
  line.device(selector);
  line.parse(arguments);

  // What the program had before.
  const compute::device device(clferry::select_device(selector).id);
  const compute::context context(device);
  compute::command_queue queue(context, device);
  std::mutex queue_mutex;
  compute::vector<cl_uint> words(count, context);
  compute::vector<cl_uint> bits(count, context);

  std::vector<cl_uint> in(count);
  std::vector<cl_uint> out(count);
  for (cl_uint index = 0; index < count; ++index) in[index] = (index + 1) * 2654435761U;

  const clferry::Engine engine = clferry::Engine::attach(
      context.get(), device.id(),
      {.compute_queue = {queue.get(), [&] { queue_mutex.lock(); }, [&] { queue_mutex.unlock(); }}});
  const clferry::Event sent = engine.upload(values_of(engine, words), in);
  const clferry::Event counted = engine.enqueue(
      [&](cl_command_queue lent, cl_event* /*last*/) {
        compute::command_queue on(lent);
        compute::transform(words.begin(), words.end(), bits.begin(), compute::popcount<cl_uint>(),
                           on);
        return CL_SUCCESS;
      },
      {sent});
  engine.download(out, values_of(engine, bits), {counted}).wait();

  std::size_t total = 0;
  for (std::size_t index = 0; index < count; ++index) {
    if (out[index] != static_cast<cl_uint>(std::popcount(in[index]))) {
      throw std::runtime_error(fmt::format("value {} is wrong", index));
    }
    total += out[index];
  }
  fmt::print("{} bits are set in {} values, counted on {}\n", total, count, engine.info().name);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return clferry::support::run_program("boost_compute_guest", argc, argv, run);
}
