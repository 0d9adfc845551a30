// libaticalcl.so. Compiling only checks the source: the runtime translates it for each device and
// set of bindings.

#include "image_handle.hpp"
#include "kernel_files.hpp"
#include "logged.hpp"

#include <clferry/il/translate.hpp>

#include <algorithm>
#include <span>
#include <string>

using namespace clferry;
using namespace clferry::cal;

namespace {

/// Under --dump, writes IL that does not compile, and gives words that say where it is.
std::string dump_failed_il(const std::string& source) {
  try {
    const std::optional<std::filesystem::path> folder = KernelFolders::from_environment().dump;
    if (!folder) return {};
    const std::filesystem::path file = *folder / (name_of_il(source) + ".il");
    write_new_file(file, source);
    return "; the IL is in " + file.string();
  } catch (const std::exception& error) {
    return fmt::format("; the IL was not dumped: {}", error.what());
  }
}

void check_il(const std::string& source) {
  try {
    std::ignore = il::Program::compile(source);
  } catch (const il::CompileError& error) {
    const std::string where = dump_failed_il(source);
    if (!where.empty()) log(LogLevel::warn, fmt::format("calclCompile: {}{}", error.what(), where));
    throw Refusal(CAL_RESULT_ERROR, error.what() + where);
  }
}

void check_source(const Object& object) {
  if (object.language == CAL_LANGUAGE_IL) {
    check_il(object.source);
  } else if (object.language != CAL_LANGUAGE_OPENCL_C) {
    refuse(CAL_RESULT_INVALID_PARAMETER,
           "{} is not a language; pass CAL_LANGUAGE_IL or CAL_LANGUAGE_OPENCL_C", object.language);
  } else if (object.source.empty()) {
    refuse(CAL_RESULT_ERROR, "the source is empty; pass OpenCL C with at least one kernel");
  }
}

Image link_objects(std::span<const CALobject> handles) {
  if (handles.empty())
    refuse(CAL_RESULT_INVALID_PARAMETER, "objCount is 0; an image needs at least one object");
  Image image;
  for (CALobject handle : handles) {
    const Object object = image_behind(handle)->objects.front();
    const auto rival = std::ranges::find(image.objects, object.target, &Object::target);
    if (rival == image.objects.end()) {
      image.objects.push_back(object);
    } else if (*rival != object) {
      refuse(CAL_RESULT_ERROR,
             "two objects have different sources for target {}, and an image holds one for each "
             "target; link them into an image each",
             object.target);
    }
  }
  return image;
}

std::string as_opencl_c(const Object& object) {
  if (object.language == CAL_LANGUAGE_OPENCL_C) return object.source;
  const il::Program program = il::Program::compile(object.source);
  return il::translate(program, il::default_variant(program)).text;
}

void disassemble(const Image& image, CALLogFunction log_line) {
  require_pointer(reinterpret_cast<const void*>(log_line), "logfunc");
  const std::string text = as_opencl_c(image.object_to_run());
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    log_line((text.substr(start, end - start) + '\n').c_str());
    start = end + 1;
  }
}

[[noreturn]] void refuse_extension(CALuint id) {
  refuse(CAL_RESULT_NOT_SUPPORTED, "extension {:#x} is absent: the compiler has no extensions", id);
}

}  // namespace

CALresult CALAPIENTRY calclGetVersion(CALuint* major, CALuint* minor, CALuint* imp) {
  return logged(__func__, [&] { report_version(major, minor, imp); });
}

CALresult CALAPIENTRY calclCompile(CALobject* obj, CALlanguage language, const CALchar* source,
                                   CALtarget target) {
  clear(obj);
  return logged(__func__, [&] {
    require_pointer(obj, "obj");
    require_pointer(source, "source");
    const Object object{number_in(language), number_in(target), source};
    check_source(object);
    *obj = new_image_handle<CALobject>({{object}});
  });
}

CALresult CALAPIENTRY calclLink(CALimage* image, CALobject* obj, CALuint objCount) {
  clear(image);
  return logged(__func__, [&] {
    require_pointer(image, "image");
    require_pointer(obj, "obj");
    *image = new_image_handle<CALimage>(link_objects({obj, objCount}));
  });
}

CALresult CALAPIENTRY calclFreeObject(CALobject obj) {
  return logged(__func__, [&] { free_image_handle(obj); });
}

CALresult CALAPIENTRY calclFreeImage(CALimage image) {
  return logged(__func__, [&] { free_image_handle(image); });
}

void CALAPIENTRY calclDisassembleImage(CALimage image, CALLogFunction logfunc) {
  logged(__func__, [&] { disassemble(*image_behind(image), logfunc); });
}

void CALAPIENTRY calclDisassembleObject(const CALobject* obj, CALLogFunction logfunc) {
  logged(__func__, [&] {
    require_pointer(obj, "obj");
    disassemble(*image_behind(*obj), logfunc);
  });
}

CALresult CALAPIENTRY calclAssembleObject(CALobject* obj, CALCLprogramType /*type*/,
                                          const CALchar* /*source*/, CALtarget /*target*/) {
  clear(obj);
  return logged(__func__, [] {
    refuse(CAL_RESULT_NOT_SUPPORTED,
           "assembler text is machine code for AMD's old chips; give IL to calclCompile instead");
  });
}

CALresult CALAPIENTRY calclImageGetSize(CALuint* size, CALimage image) {
  clear(size);
  return logged(__func__, [&] {
    require_pointer(size, "size");
    *size = static_cast<CALuint>(store_image(*image_behind(image)).size());
  });
}

CALresult CALAPIENTRY calclImageWrite(CALvoid* buffer, CALuint size, CALimage image) {
  return logged(__func__, [&] {
    require_pointer(buffer, "buffer");
    const std::vector<std::byte> stored = store_image(*image_behind(image));
    if (size < stored.size()) {
      refuse(CAL_RESULT_INVALID_PARAMETER,
             "the buffer has {} bytes and the image needs {}; calclImageGetSize tells the size",
             size, stored.size());
    }
    std::ranges::copy(stored, static_cast<std::byte*>(buffer));
  });
}

const CALchar* CALAPIENTRY calclGetErrorString() {
  count_usage(Usage::Table::calls, __func__);
  return latest_error();
}

CALresult CALAPIENTRY calclExtSupported(CALCLextid extid) {
  return logged(__func__, [&] { refuse_extension(number_in(extid)); });
}

CALresult CALAPIENTRY calclExtGetProc(CALCLextproc* proc, CALCLextid extid,
                                      const CALchar* /*procname*/) {
  clear(proc);
  return logged(__func__, [&] { refuse_extension(number_in(extid)); });
}
