#include <support/command_line.hpp>

#include <clferry/error.hpp>
#include <clferry/size.hpp>
#include <clferry/version.hpp>
#include <support/system.hpp>

#include <fmt/format.h>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <iostream>
#include <system_error>
#include <utility>

namespace clferry::support {
namespace {

namespace po = boost::program_options;

constexpr unsigned kHelpColumns = 100;
constexpr const char* kCannotWrite = "cannot write to standard output: ";

/// Thrown once --help or --version has been answered.
struct Answered {};

std::string long_name(const std::string& name) { return name.substr(0, name.find(',')); }

/// A Boost parser that takes all the words as operands once the next one is no option.
std::vector<po::option> take_command(std::vector<std::string>& words) {
  std::vector<po::option> operands;
  // Boost also calls this with an option's value alone, to ask whether that is an option, and
  // accepts it when what comes back names none.
  if (words.front().starts_with('-')) return operands;
  for (const std::string& word : words) {
    po::option& operand = operands.emplace_back("", std::vector{word});
    operand.original_tokens = {word};
  }
  words.clear();
  return operands;
}

}  // namespace

CommandLine::CommandLine(std::string name, std::string operands, std::string description)
    : name_(std::move(name)),
      operands_(std::move(operands)),
      description_(std::move(description)) {}

void CommandLine::flag(std::string name, std::string help, bool& value) {
  custom(std::move(name), "", std::move(help), [&value](const std::string&) { value = true; });
}

void CommandLine::text(std::string name, std::string value_name, std::string help,
                       std::string& value) {
  custom(std::move(name), std::move(value_name), std::move(help),
         [&value](const std::string& given) { value = given; });
}

void CommandLine::device(std::string& selector) {
  text("device", "DEVICE", "a number from 'clferry devices', gpu, cpu, or part of a name",
       selector);
}

void CommandLine::number(std::string name, const std::string& help, unsigned& value, unsigned least,
                         unsigned most) {
  auto store = [&value, least, most, quoted = "--" + long_name(name)](const std::string& given) {
    value = parse_number(given, quoted, least, most);
  };
  custom(std::move(name), "N", fmt::format("{} (default {})", help, value), std::move(store));
}

void CommandLine::size(std::string name, const std::string& help, std::size_t& bytes) {
  auto store = [&bytes, quoted = "--" + long_name(name)](const std::string& given) {
    bytes = parse_bytes(given, quoted);
  };
  custom(std::move(name), "SIZE",
         bytes == 0 ? help : fmt::format("{} (default {})", help, format_size(bytes)),
         std::move(store));
}

void CommandLine::custom(std::string name, std::string value_name, std::string help,
                         std::function<void(const std::string&)> store) {
  options_.push_back({std::move(name), std::move(value_name), std::move(help), std::move(store)});
}

std::vector<std::string> CommandLine::parse(Arguments arguments, std::size_t least,
                                            std::size_t most) const {
  std::vector<std::string> operands = read(arguments, false);
  if (operands.size() < least) throw UsageError("missing " + operands_);
  if (operands.size() > most) throw UsageError("unexpected argument '" + operands[most] + "'");
  return operands;
}

std::vector<std::string> CommandLine::parse_command(Arguments arguments) const {
  std::vector<std::string> command = read(arguments, true);
  if (command.empty()) throw UsageError("missing " + operands_);
  return command;
}

std::vector<std::string> CommandLine::read(Arguments arguments, bool operand_ends_options) const {
  po::options_description known("Options", kHelpColumns);
  for (const Option& option : options_) {
    if (option.value_name.empty()) {
      known.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      known.add_options()(option.name.c_str(),
                          po::value<std::string>()->value_name(option.value_name),
                          option.help.c_str());
    }
  }
  known.add_options()("help,h", "print this help")("version,v", "print the version");

  std::vector<po::option> given;
  try {
    po::command_line_parser parser(std::vector(arguments.begin(), arguments.end()));
    // An abbreviation that works today would break when an option is added.
    parser.options(known).style(po::command_line_style::default_style &
                                ~po::command_line_style::allow_guessing);
    if (operand_ends_options) parser.extra_style_parser(take_command);
    given = parser.run().options;
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }

  for (const po::option& word : given) {
    if (word.string_key == "help") {
      std::cout << "Usage: " << name_ << " [OPTION]..." << (operands_.empty() ? "" : " ")
                << operands_ << "\n\n"
                << description_ << "\n\n"
                << known;
      throw Answered{};
    }
    if (word.string_key == "version") {
      std::cout << name_.substr(0, name_.find(' ')) << ' ' << version() << '\n';
      throw Answered{};
    }
  }

  std::vector<std::string> operands;
  for (const po::option& word : given) {
    const std::string value = word.value.empty() ? "" : word.value.front();
    const auto option = std::find_if(options_.begin(), options_.end(), [&](const Option& each) {
      return long_name(each.name) == word.string_key;
    });
    if (option == options_.end()) {
      operands.push_back(value);
    } else {
      option->store(value);
    }
  }
  return operands;
}

unsigned parse_number(std::string_view text, std::string_view name, unsigned least, unsigned most) {
  unsigned value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, value);
  if (status != std::errc() || stop != end || value < least || value > most) {
    throw UsageError(
        fmt::format("{} takes a whole number from {} to {}, not '{}'", name, least, most, text));
  }
  return value;
}

std::size_t parse_bytes(std::string_view text, std::string_view name) {
  try {
    return parse_size(text, name);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

void complain(std::string_view name, std::string_view cause) {
  try {
    fmt::print(stderr, "{}: {}\n", name, cause);
  } catch (const std::system_error&) {
    return;  // There is nowhere left to say so.
  }
}

int run_program(std::string_view name, Arguments arguments,
                const std::function<int(Arguments)>& body) {
  int status = 0;
  try {
    status = body(arguments);
  } catch (const Answered&) {
    status = 0;
  } catch (const UsageError& error) {
    complain(name, fmt::format("{}\nTry '{} --help'.", error.what(), name));
    return 2;
  } catch (const std::exception& error) {
    // {fmt} throws when its text does not fit the stream's buffer, and calls any stream "file".
    const auto* const system = dynamic_cast<const std::system_error*>(&error);
    const bool is_about_output = system != nullptr && std::ferror(stdout) != 0;
    std::fflush(stdout);
    complain(name, is_about_output ? kCannotWrite + system->code().message() : error.what());
    return 1;
  }
  if (status == 0 && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)) {
    complain(name, kCannotWrite + std::generic_category().message(errno));
    return 1;
  }
  return status;
}

int run_program(std::string_view name, int argc, char** argv,
                const std::function<int(Arguments)>& body) {
  return run_program(name, start_program(argc, argv), body);
}

}  // namespace clferry::support
