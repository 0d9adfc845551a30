// calMemCopy and calMemCopyRaw.

#include "extension_procs.hpp"
#include "runtime.hpp"
#include "transfer.hpp"

using namespace clferry;
using namespace clferry::cal;

namespace {

/// Where the bytes come from, and the offset that they go to.
struct CopyPlan {
  Region source;
  std::size_t destination_offset_bytes = 0;
};

/// `plan(destination, source)` gets the two layouts.
template <class Plan>
CALresult copy_entry(const char* function, CALevent* event, CALcontext ctx, CALmem from, CALmem to,
                     const Plan& plan) {
  clear(event);
  return entry(function, [&](Call& call) {
    require_pointer(event, "event");
    Submission& submission = call.submission();
    for (;;) {
      const Context& context = call.context_for_command(ctx);
      Resource& source = *context.mems.at(from, CAL_RESULT_ERROR);
      Resource& destination = *context.mems.at(to, CAL_RESULT_ERROR);
      source.check_not_lent();
      destination.check_not_lent();
      const CopyPlan planned = plan(destination.layout(), source.layout());
      if (submission.staging || !needs_staging(destination, source)) {
        copy_region(submission, context.device->engine(), destination,
                    planned.destination_offset_bytes, source, planned.source);
        break;
      }
      const Engine& engine = source.device()->engine();
      call.drop_later(source.device());
      submission.staging = call.unlocked([&] {
        return std::make_shared<PinnedMemory>(engine.allocate_pinned(planned.source.bytes()));
      });
    }
    *event = call.issue(ctx);
  });
}

void check_raw_range(const char* end, const Layout& layout, std::uint64_t offset_bytes,
                     std::uint64_t bytes) {
  if (offset_bytes + bytes > layout.bytes()) {
    refuse(CAL_RESULT_ERROR,
           "{} bytes at offset {} pass the end of the {}, which has {} (pitch x height x element); "
           "copy less",
           bytes, offset_bytes, end, layout.bytes());
  }
}

}  // namespace

CALresult CALAPIENTRY calMemCopy(CALevent* event, CALcontext ctx, CALmem srcMem, CALmem dstMem,
                                 CALuint /*flags*/) {
  return copy_entry(__func__, event, ctx, srcMem, dstMem, [](const Layout& to, const Layout& from) {
    if (to.format != from.format) {
      refuse(CAL_RESULT_ERROR,
             "the source's format is {} and the destination's is {}; give both the same, or copy "
             "bytes with calMemCopyRaw",
             il::describe(from.format).name, il::describe(to.format).name);
    }
    if (to.width < from.width || to.height < from.height) {
      refuse(CAL_RESULT_ERROR,
             "the source is {} x {} and the destination only {} x {}; it must be at least as wide "
             "and as high (the source is the first CALmem)",
             from.width, from.height, to.width, to.height);
    }
    return CopyPlan{{0, {from.row_bytes(), from.height}}};
  });
}

CALresult CALAPIENTRY cal::calMemCopyRaw(CALevent* event, CALcontext ctx, CALmem srcMem,
                                         CALuint srcOffset, CALmem dstMem, CALuint dstOffset,
                                         CALuint size, CALuint /*flags*/) {
  return copy_entry(__func__, event, ctx, srcMem, dstMem,
                    [&](const Layout& to, const Layout& from) {
                      check_raw_range("source", from, srcOffset, size);
                      check_raw_range("destination", to, dstOffset, size);
                      return CopyPlan{{srcOffset, {size}}, dstOffset};
                    });
}
