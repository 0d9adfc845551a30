#include "layout.hpp"

#include "entry_point.hpp"

#include <boost/align/align_up.hpp>

#include <cstdint>
#include <limits>

namespace clferry::cal {
namespace {

using boost::alignment::align_up;

/// The widest row whose pitch still fits a CALuint.
constexpr CALuint kMaxGlobalElements =
    std::numeric_limits<CALuint>::max() - (kPitchAlignmentElements - 1);

/// AMD's private CAL_RESALLOC_PERSISTENT, which changes only where memory lies.
constexpr CALuint kPersistentFlag = 1U << 31;

void check_extent(const char* name, CALuint elements, CALuint most, const char* remedy) {
  if (elements == 0)
    refuse(CAL_RESULT_INVALID_PARAMETER, "the {} is 0; it must be 1 to {}", name, most);
  if (elements > most) {
    refuse(CAL_RESULT_ERROR, "a {} of {} is past the limit of {} elements; {}", name, elements,
           most, remedy);
  }
}

/// `Layout::bytes`, which cannot wrap in a 32-bit process.
std::uint64_t exact_bytes(const Layout& layout) {
  return std::uint64_t{layout.pitch} * layout.height * layout.element_bytes();
}

void check_addressable(const Layout& layout) {
  if (exact_bytes(layout) > std::uint64_t{PTRDIFF_MAX}) {
    refuse(
        CAL_RESULT_ERROR,
        "{} bytes are too many for one resource of a 32-bit program; split the data over several",
        exact_bytes(layout));
  }
}

Layout packed_layout(const Shape& shape) {
  const std::optional<il::Format> format = il::format_from_value(shape.format);
  if (!format) {
    refuse(CAL_RESULT_INVALID_PARAMETER, "{} is not a format; pass a CALformat, 0 to {}",
           shape.format, il::kFormatCount - 1);
  }
  constexpr const char* kSplit = "split the data over several resources";
  if (shape.height) {
    check_extent("width", shape.width, kMaxElementsAcross, kSplit);
    check_extent("height", *shape.height, kMaxElementsAcross, kSplit);
  } else if ((shape.flags & CAL_RESALLOC_GLOBAL_BUFFER) != 0) {
    check_extent("width", shape.width, kMaxGlobalElements, kSplit);
  } else {
    check_extent("width", shape.width, kMaxElementsAcross,
                 "use a 2D resource, or pass CAL_RESALLOC_GLOBAL_BUFFER");
  }
  return {*format, shape.width, shape.height.value_or(1), shape.width};
}

}  // namespace

std::string name_with_alias(il::Format format) {
  const il::FormatInfo& info = il::describe(format);
  return info.alias.empty() ? std::string(info.name)
                            : fmt::format("{} ({})", info.name, info.alias);
}

Layout allocated_layout(const Shape& shape) {
  constexpr CALuint kKnownFlags =
      CAL_RESALLOC_GLOBAL_BUFFER | CAL_RESALLOC_CACHEABLE | kPersistentFlag;
  if ((shape.flags & ~kKnownFlags) != 0) {
    refuse(CAL_RESULT_INVALID_PARAMETER,
           "the flags {:#x} have unknown bits; pass 0, CAL_RESALLOC_GLOBAL_BUFFER, "
           "CAL_RESALLOC_CACHEABLE or both",
           shape.flags);
  }
  Layout layout = packed_layout(shape);
  layout.pitch = align_up(layout.width, kPitchAlignmentElements);
  check_addressable(layout);
  return layout;
}

Layout created_layout(const Shape& shape, const void* memory, CALuint size_bytes) {
  require_pointer(memory, "mem");
  const Layout layout = packed_layout(shape);
  if (const auto past = reinterpret_cast<std::uintptr_t>(memory) % kSurfaceAlignmentBytes;
      past != 0) {
    refuse(CAL_RESULT_INVALID_PARAMETER,
           "the address {0} is {1} bytes past a multiple of {2} (surface_alignment); allocate it "
           "with posix_memalign(&mem, {2}, size), or on Windows _aligned_malloc(size, {2})",
           memory, past, kSurfaceAlignmentBytes);
  }
  if (layout.height > 1 && layout.width % kPitchAlignmentElements != 0) {
    refuse(CAL_RESULT_INVALID_PARAMETER,
           "with more than one row, the width {} must be a multiple of {} elements "
           "(pitch_alignment); the next valid width is {}",
           layout.width, kPitchAlignmentElements, align_up(layout.width, kPitchAlignmentElements));
  }
  // A size of 0 stands for the size of the layout, if the parameter could have held that.
  if (size_bytes == 0 && exact_bytes(layout) > std::numeric_limits<CALuint>::max()) {
    refuse(CAL_RESULT_INVALID_PARAMETER,
           "width x height x element is {} bytes, and CAL's sizes end at 4 GiB; split the memory "
           "over several resources",
           exact_bytes(layout));
  }
  if (size_bytes != 0 && size_bytes < exact_bytes(layout)) {
    refuse(CAL_RESULT_INVALID_PARAMETER,
           "the size {} is less than width x height x element, {} x {} x {}; the size is in bytes "
           "and must be at least {}",
           size_bytes, layout.width, layout.height, layout.element_bytes(), exact_bytes(layout));
  }
  check_addressable(layout);
  return layout;
}

}  // namespace clferry::cal
