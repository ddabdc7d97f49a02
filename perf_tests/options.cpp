#include <ctime>
#include <iomanip>
#include <map>
#include <sstream>
#include <stdexcept>
#include <unistd.h>

#include "options.hpp"

namespace {

[[noreturn]] void refuse(const std::string& reason) {
  throw std::runtime_error(reason + '\n' + Options::usage);
}

std::int64_t count_from(const std::string& option, const std::string& value) {
  std::istringstream stream(value);
  std::int64_t count = 0;
  if (!(stream >> count) || !stream.eof() || count < 1)
    refuse(option + " takes a whole number from 1 up after an =, not \"" + value + '"');
  return count;
}

/// Nodes share folders, and ranks start in the same second.
std::string unique_output_path(const std::string& suite) {
  char host[256]{};
  gethostname(host, sizeof(host) - 1);
  const std::time_t now = std::time(nullptr);
  std::ostringstream path;
  path << "metrikos-" << suite << '-' << host << '-'
       << std::put_time(std::localtime(&now), "%Y%m%d-%H%M%S") << '-' << getpid() << ".json";
  return path.str();
}

}  // namespace

Options Options::parse(const std::vector<std::string>& arguments) {
  Options options;
  std::map<std::string, std::optional<std::int64_t>> counts{
      {"--random", {}}, {"--seed", {}}, {"--mebibytes", {}}, {"--rounds", {}}, {"--memory", {}}};
  int sources = 0;
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.find('=');
    const std::string option = argument.substr(0, equals);
    const std::string value = equals == std::string::npos ? "" : argument.substr(equals + 1);
    if (counts.count(option) > 0) {
      counts[option] = count_from(option, value);
    } else if (option == "--suite") {
      if (value != "quick" && value != "full") refuse("write --suite=quick or --suite=full");
      options.suite = value;
      ++sources;
    } else if (option == "--benchmark_out") {
      if (value.empty()) refuse("--benchmark_out takes a file after an =");
      options.output_path = value;
    } else if (option.rfind("--benchmark_", 0) == 0 || option == "--v") {
      options.forwarded.push_back(argument);
    } else if (option.rfind('-', 0) == 0) {
      refuse("unknown option " + option);
    } else {
      options.cases_path = argument;
      ++sources;
    }
  }

  if (const auto count = counts["--random"]) {
    options.drawing = Drawing{*count, counts["--seed"].value_or(1),
                              0x1p20 * double(counts["--mebibytes"].value_or(256))};
    ++sources;
  } else if (counts["--seed"] || counts["--mebibytes"]) {
    refuse("--seed and --mebibytes go with --random");
  }
  if (sources != 1) refuse("give one suite, one cases file or --random");

  options.rounds = counts["--rounds"].value_or(options.suite.empty() ? 1 : 3);
  if (const auto mebibytes = counts["--memory"]) options.memory_bytes = 0x1p20 * double(*mebibytes);
  if (options.output_path.empty() && !options.suite.empty())
    options.output_path = unique_output_path(options.suite);
  if (!options.output_path.empty())
    options.forwarded.push_back("--benchmark_out=" + options.output_path);
  return options;
}
