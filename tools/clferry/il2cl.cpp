// clferry il2cl: AMD IL as OpenCL C.

#include "subcommand.hpp"

#include <clferry/il/translate.hpp>
#include <support/system.hpp>

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <vector>

namespace clferry::tools {
namespace {

/// Stops a little past what the translator takes, so that an endless input is refused too.
std::string read_text(const std::string& path) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> opened(
      path == "-" ? nullptr : support::open_for_reading(support::path_of(path)), close);
  std::FILE* file = path == "-" ? stdin : opened.get();
  std::string text;
  std::array<char, 1 << 16> block{};
  while (file != nullptr && text.size() <= il::kMaxTextBytes) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), file);
    if (count == 0) break;
    text.append(block.data(), count);
  }
  if (file == nullptr || std::ferror(file) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  }
  return text;
}

/// One use of --format. With no name it is for every binding.
struct FormatChoice {
  std::string name;
  il::Format format;
};

FormatChoice parse_format(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string name = equals == std::string::npos ? text : text.substr(equals + 1);
  const std::optional<il::Format> format = il::format_from_name(name);
  if (!format) {
    throw support::UsageError(
        fmt::format("--format: '{}' is not a CAL format, such as FLOAT32_1 or UNORM_INT8_4", name));
  }
  return {equals == std::string::npos ? "" : text.substr(0, equals), *format};
}

/// "64", "8x8" or "4,4,4".
il::Size3 parse_group(std::string_view text) {
  il::Size3 size{1, 1, 1};
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    const std::size_t end = axis + 1 < size.size() ? text.find_first_of("xX,") : text.npos;
    size[axis] = support::parse_number(text.substr(0, end), "--group", 1, 1024);
    if (end == text.npos) break;
    text.remove_prefix(end + 1);
  }
  return size;
}

void apply(const FormatChoice& choice, const il::Interface& interface, il::Variant& variant) {
  if (choice.name.empty()) {
    for (il::BindingVariant& binding : variant.bindings) binding.format = choice.format;
  } else if (const std::optional<std::size_t> place = interface.find(choice.name)) {
    variant.bindings[*place].format = choice.format;
  } else {
    std::string names;
    for (const il::Binding& binding : interface.bindings) names += " " + binding.name;
    throw support::UsageError(fmt::format("--format: the program has no '{}'; it has{}",
                                          choice.name, names.empty() ? " no bindings" : names));
  }
}

int translate(support::Arguments arguments) {
  std::vector<FormatChoice> formats;
  std::optional<il::Size3> group;
  il::Style style{.comments = true};
  support::CommandLine line(
      "clferry il2cl", "FILE",
      "Prints the OpenCL C for the AMD IL in FILE, or on standard input if FILE is -.\n"
      "It needs no device. The output opens with a comment that explains its arguments.");
  line.custom("format", "[NAME=]FORMAT",
              "the format bound to NAME (i0, o0, uav0...), or to all; FLOAT32_4 otherwise",
              [&](const std::string& text) { formats.push_back(parse_format(text)); });
  line.custom("group", "X[xY[xZ]]", "a compute shader's group size, if it declares only a maximum",
              [&](const std::string& text) { group = parse_group(text); });
  line.custom("name", "NAME", "the kernel's name; il_main otherwise",
              [&](const std::string& text) { style.name = text; });
  const std::string path = line.parse(arguments, 1, 1).front();

  try {
    const il::Program program = il::Program::compile(read_text(path));
    il::Variant variant = il::default_variant(program);
    for (const FormatChoice& choice : formats) apply(choice, program.interface(), variant);
    if (group && program.interface().kind != il::ShaderKind::compute) {
      throw support::UsageError("--group: this is a pixel shader, which has no groups");
    }
    variant.group_size = group.value_or(variant.group_size);
    fmt::print("{}", il::translate(program, variant, style).text);
  } catch (const il::CompileError& error) {
    fmt::print(stderr, "{}:{}\n", path == "-" ? "<stdin>" : path, error.what());
    return 1;
  } catch (const std::invalid_argument& error) {
    throw support::UsageError(fmt::format("--name: {}", error.what()));
  }
  return 0;
}

const Subcommand kIl2cl("il2cl", "translate AMD IL to OpenCL C", translate);

}  // namespace
}  // namespace clferry::tools
