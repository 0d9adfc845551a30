// Launches over a domain or a grid.

#include "extension_procs.hpp"
#include "launch.hpp"
#include "runtime.hpp"

#include <bit>
#include <optional>
#include <span>

using namespace clferry;
using namespace clferry::cal;

namespace {

/// AMD's private flag for a CALprogramGrid that is the start of a larger struct.
constexpr CALuint kExtendedGridFlag = 1U << 30;

LaunchRequest domain_request(CALfunc func, const CALdomain* domain) {
  require_pointer(domain, "domain");
  return {func,
          il::ShaderKind::pixel,
          {.domain = {domain->x, domain->y, domain->width, domain->height}}};
}

LaunchRequest grid_request(const CALprogramGrid& grid) {
  // Other bits are let pass: programs leave this field uninitialised.
  if (grid.flags == kExtendedGridFlag) {
    refuse(CAL_RESULT_NOT_SUPPORTED,
           "flag {:#x} asks for a CALprogramGridExtended, which is not supported; pass flags of 0",
           grid.flags);
  }
  const auto size = [](const CALdomain3D& extent) {
    return il::Size3{extent.width, extent.height, extent.depth};
  };
  return {grid.func,
          il::ShaderKind::compute,
          {.group_size = size(grid.gridBlock), .group_count = size(grid.gridSize)}};
}

/// Checks all the requests, so that none runs unless all can. Gives the first as a launch, or
/// nothing if a kernel had to be built, since bindings can change meanwhile.
std::optional<BoundLaunch> prepare_all(Call& call, Context& context,
                                       std::span<const LaunchRequest> requests) {
  std::optional<BoundLaunch> first;
  for (const LaunchRequest& request : requests) {
    BoundLaunch launch(context, request);
    if (const std::function<void()> build = launch.missing_kernel()) {
      call.unlocked(build);
      return std::nullopt;
    }
    if (!first) first.emplace(std::move(launch));
  }
  return first;
}

CALevent run_all(Call& call, CALcontext ctx, std::span<const LaunchRequest> requests) {
  Submission submission("launch");
  submission.stays_on_device = true;
  for (;;) {
    // Even an empty command takes a place in the event queue, which this keeps short.
    const std::shared_ptr<Context> context = call.context_for_command(ctx);
    if (requests.empty()) break;
    std::optional<BoundLaunch> first = prepare_all(call, *context, requests);
    if (!first) continue;
    first->submit(submission);
    // Prepared again, because each may write the constants of the next.
    for (const LaunchRequest& request : requests.subspan(1))
      BoundLaunch(*context, request).submit(submission);
    break;
  }
  return call->contexts.at(ctx)->events.add(std::move(submission));
}

/// `make_requests()` gives a range of requests.
template <class MakeRequests>
CALresult launch_entry(const char* function, CALevent* event, CALcontext ctx,
                       const MakeRequests& make_requests) {
  clear(event);
  return entry(function, [&](Call& call) {
    require_pointer(event, "event");
    *event = run_all(call, ctx, make_requests());
  });
}

}  // namespace

CALresult calCtxRunProgram(CALevent* event, CALcontext ctx, CALfunc func, const CALdomain* domain) {
  return launch_entry(__func__, event, ctx,
                      [&] { return std::array{domain_request(func, domain)}; });
}

CALresult cal::calCtxRunProgramParams(CALevent* event, CALcontext ctx, CALfunc func,
                                      const CALdomain* domain, const CALdomainparam* params) {
  return launch_entry(__func__, event, ctx, [&] {
    std::array requests{domain_request(func, domain)};
    require_pointer(params, "params");
    requests[0].shape.interpolants = std::bit_cast<std::array<il::Interpolant, 8>>(*params);
    return requests;
  });
}

CALresult calCtxRunProgramGrid(CALevent* event, CALcontext ctx, CALprogramGrid* pProgramGrid) {
  return launch_entry(__func__, event, ctx, [&] {
    require_pointer(pProgramGrid, "pProgramGrid");
    return std::array{grid_request(*pProgramGrid)};
  });
}

CALresult calCtxRunProgramGridArray(CALevent* event, CALcontext ctx,
                                    CALprogramGridArray* pGridArray) {
  return launch_entry(__func__, event, ctx, [&] {
    require_pointer(pGridArray, "pGridArray");
    if (pGridArray->num > 0) require_pointer(pGridArray->gridArray, "gridArray");
    std::vector<LaunchRequest> requests;
    for (const CALprogramGrid& grid : std::span(pGridArray->gridArray, pGridArray->num))
      requests.push_back(grid_request(grid));
    return requests;
  });
}
