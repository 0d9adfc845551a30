#include "random_cal.hpp"

#include <algorithm>
#include <array>
#include <clferry/aligned_allocator.hpp>
#include <cmath>
#include <cstring>
#include <deque>
#include <optional>

namespace clferry::hostile {
namespace {

using Pixel = std::array<std::uint32_t, 4>;

constexpr CALformat kFormat = CAL_FORMAT_UNSIGNED_INT32_4;
constexpr CALuint kPitchAlignmentPixels = 64;
constexpr std::size_t kSurfaceAlignmentBytes = 256;

enum class Home { local, remote, created, kept_mapped };
constexpr std::array kHomes{Home::local, Home::remote,      Home::created,
                            Home::local, Home::kept_mapped, Home::created};

// A resource, the context's handle to it, and what it should hold.
struct Surface {
  explicit Surface(const CalSession& owner) : session(owner) {}
  ~Surface() {
    if (stays_mapped) calResUnmap(resource);
    if (memory != 0) calCtxReleaseMem(session.context, memory);
    if (resource != 0) calResFree(resource);
  }
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;

  std::span<Pixel> model_row(CALuint y) { return std::span(model).subspan(y * width, width); }

  const CalSession& session;
  CALuint width = 0;
  CALuint height = 0;
  std::vector<Pixel> model;
  std::vector<std::byte, AlignedAllocator<std::byte>> own_memory;
  /// The first pixel of a resource that needs no map: from calResCreate, or mapped once for good.
  Pixel* live = nullptr;
  bool stays_mapped = false;
  CALresource resource = 0;
  CALmem memory = 0;
  std::optional<CALevent> last_writer;
  std::vector<CALevent> users;
};

class RandomCal {
 public:
  RandomCal(const CalSession& session, const Trial& trial, Outcome& outcome)
      : session_(session), trial_(trial), outcome_(outcome), dice_(trial.seed) {}

  void run() {
    try {
      create(constants_, dice_.one_in(2) ? Home::remote : Home::created, 1, 1);
      for (const Home home : kHomes) add_surface(home);
      for (int i = 0; i < trial_.steps; ++i) {
        (this->*dice_.among(kMoves))();
        trial_.stepped();
      }
      for (Surface& surface : surfaces_) visit(surface, true, false);
    } catch (const CalError& error) {
      outcome_.note_error(error.what());
    }
    check_events();
  }

 private:
  struct Command {
    CALevent event;
    std::vector<CALevent> wrote_its_sources{};
  };

  void add_surface(Home home) {
    const auto side = static_cast<std::size_t>(std::sqrt(trial_.largest_bytes / sizeof(Pixel)));
    auto width = static_cast<CALuint>(dice_.size_up_to(side));
    if (home == Home::created || home == Home::kept_mapped || dice_.one_in(3)) {
      width = std::max(width - width % kPitchAlignmentPixels, kPitchAlignmentPixels);
    }
    const auto height = static_cast<CALuint>(dice_.size_up_to(side));
    create(surfaces_.emplace_back(session_), home, width, height);
  }

  void create(Surface& surface, Home home, CALuint width, CALuint height) {
    surface.width = width;
    surface.height = height;
    surface.model.resize(std::size_t{width} * height);
    CALdevice device = session_.device;
    if (home == Home::local) {
      require_ok(calResAllocLocal2D(&surface.resource, device, width, height, kFormat, 0),
                 "calResAllocLocal2D");
    } else if (home != Home::created) {
      require_ok(calResAllocRemote2D(&surface.resource, &device, 1, width, height, kFormat, 0),
                 "calResAllocRemote2D");
    } else {
      const std::size_t offset = dice_.below(3) * kSurfaceAlignmentBytes;
      const auto bytes = static_cast<CALuint>(surface.model.size() * sizeof(Pixel));
      surface.own_memory.resize(offset + bytes);
      surface.live = reinterpret_cast<Pixel*>(&surface.own_memory[offset]);
      require_ok(session_.create_resource(&surface.resource, device, surface.live, width, height,
                                          kFormat, bytes, 0),
                 "calResCreate2D");
    }
    require_ok(calCtxGetMem(&surface.memory, session_.context, surface.resource), "calCtxGetMem");
    if (home == Home::kept_mapped) keep_mapped(surface);
    visit(surface, false, true);
  }

  static void keep_mapped(Surface& surface) {
    void* start = nullptr;
    CALuint pitch = 0;
    require_ok(calResMap(&start, &pitch, surface.resource, 0), "calResMap");
    surface.live = static_cast<Pixel*>(start);
    surface.stays_mapped = true;
    if (pitch != surface.width) throw Mismatch("a width that is a multiple of 64 was padded");
  }

  // Compares the surface with its model, stores new pixels in both, or does the two in turn.
  void visit(Surface& surface, bool checks, bool stores) {
    void* start = surface.live;
    CALuint pitch = surface.width;
    const bool maps = surface.live == nullptr || (!surface.stays_mapped && dice_.one_in(3));
    if (maps) {
      require_ok(calResMap(&start, &pitch, surface.resource, 0), "calResMap");
    } else {
      for (const CALevent event : surface.users) require_ok(session_.poll(event), "an event");
    }
    for (CALuint y = 0; y < surface.height; ++y) {
      const auto row = std::as_writable_bytes(
          std::span(static_cast<Pixel*>(start) + std::size_t{y} * pitch, surface.width));
      const auto expected = std::as_writable_bytes(surface.model_row(y));
      if (checks) outcome_.check(row, expected, "row " + std::to_string(y) + " of a resource");
      if (!stores || (checks && dice_.one_in(2))) continue;
      dice_.fill(expected);
      std::memcpy(row.data(), expected.data(), row.size());
    }
    if (maps) require_ok(calResUnmap(surface.resource), "calResUnmap");
  }

  void record(CALevent event, Surface& destination, std::initializer_list<Surface*> sources) {
    Command command{event};
    for (Surface* source : sources) {
      if (source->last_writer) command.wrote_its_sources.push_back(*source->last_writer);
      source->users.push_back(event);
    }
    destination.users.push_back(event);
    destination.last_writer = event;
    commands_.push_back(std::move(command));
  }

  void copy() {
    Surface* from = &dice_.among(surfaces_);
    Surface* to = &dice_.among(surfaces_);
    if (from->model.size() > to->model.size()) std::swap(from, to);
    if (from == to || from->width > to->width || from->height > to->height) return;
    CALevent event = 0;
    require_ok(calMemCopy(&event, session_.context, from->memory, to->memory, 0), "calMemCopy");
    record(event, *to, {from});
    for (CALuint y = 0; y < from->height; ++y) {
      std::copy_n(from->model_row(y).begin(), from->width, to->model_row(y).begin());
    }
  }

  // All of `length`, or a part of it: its start and its length.
  std::pair<CALuint, CALuint> random_interval(CALuint length) {
    const auto part = dice_.one_in(2) ? length : static_cast<CALuint>(dice_.size_up_to(length));
    return {static_cast<CALuint>(dice_.below(length - part + 1)), part};
  }

  void launch() {
    Surface& first = dice_.among(surfaces_);
    Surface& second = dice_.among(surfaces_);
    Surface& output = dice_.among(surfaces_);
    if (&output == &first || &output == &second) return;
    const auto [left, width] = random_interval(std::min({first.width, second.width, output.width}));
    const auto [top, height] =
        random_interval(std::min({first.height, second.height, output.height}));
    session_.bind("i0", first.memory);
    session_.bind("i1", second.memory);
    session_.bind("cb0", constants_.memory);
    session_.bind("o0", output.memory);
    const CALdomain domain{left, top, width, height};
    CALevent event = 0;
    require_ok(calCtxRunProgram(&event, session_.context, session_.kernel, &domain),
               "calCtxRunProgram");
    // Constants are captured at the call, so they may change while the launch is pending.
    record(event, output, {&first, &second});
    for (CALuint y = top; y < top + height; ++y) {
      for (CALuint x = left; x < left + width; ++x) {
        for (std::size_t lane = 0; lane < Pixel{}.size(); ++lane) {
          output.model_row(y)[x][lane] = first.model_row(y)[x][lane] +
                                         (second.model_row(y)[x][lane] ^ constants_.model[0][lane]);
        }
      }
    }
  }

  void look_or_store() {
    Surface& surface = dice_.among(surfaces_);
    visit(surface, true, dice_.one_in(2));
  }

  void change_constants() { visit(constants_, false, true); }

  void flush_or_poll() {
    if (commands_.empty() || dice_.one_in(2)) {
      return require_ok(calCtxFlush(session_.context), "calCtxFlush");
    }
    require_ok(session_.poll(dice_.among(commands_).event), "an event");
  }

  void check_events() {
    for (const Command& command : commands_) {
      const CALresult result = session_.poll(command.event);
      if (session_.poll(command.event) != result) throw Mismatch("an event changed its answer");
      if (result == CAL_RESULT_ERROR) {
        outcome_.note_error(std::string("an event: ") + calGetErrorString());
        continue;
      }
      if (result != CAL_RESULT_OK) throw Mismatch("an event gave " + std::to_string(result));
      for (const CALevent writer : command.wrote_its_sources) {
        if (session_.poll(writer) == CAL_RESULT_OK) continue;
        throw Mismatch("a command succeeded, though the one that wrote its source failed");
      }
    }
  }

  using Self = RandomCal;
  static constexpr std::array kMoves{
      &Self::copy,          &Self::copy,          &Self::copy,
      &Self::launch,        &Self::launch,        &Self::launch,
      &Self::look_or_store, &Self::flush_or_poll, &Self::change_constants};

  const CalSession& session_;
  const Trial& trial_;
  Outcome& outcome_;
  Dice dice_;
  Surface constants_{session_};
  std::deque<Surface> surfaces_;
  std::vector<Command> commands_;
};

}  // namespace

Outcome run_random_cal(const CalSession& session, const Trial& trial) {
  Outcome outcome;
  RandomCal(session, trial, outcome).run();
  return outcome;
}

}  // namespace clferry::hostile
