#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "cases.hpp"
#include "cases_text.hpp"
#include "hardware.hpp"

namespace {

using Row = std::map<std::string, std::string>;

std::vector<std::string> split_fields(const std::string& line) {
  const char* const padding = " \t\r\"\xEF\xBB\xBF";  // The last three are a byte-order mark.
  std::vector<std::string> fields;
  std::istringstream stream(line);
  for (std::string field; std::getline(stream, field, ',');) {
    field.erase(0, field.find_first_not_of(padding));
    field.erase(field.find_last_not_of(padding) + 1);
    fields.push_back(field);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

constexpr const char* required_columns[]{"op", "variant", "dtype", "n", "m", "d", "k"};

/// Unknown columns are ignored, so "Peer ms" must not pass for one.
std::vector<std::string> header_of(std::vector<std::string> fields) {
  for (std::string& field : fields) {
    for (char& letter : field)
      letter = letter == ' ' ? '_' : char(std::tolower(static_cast<unsigned char>(letter)));
  }
  for (const std::string column : required_columns) {
    if (std::count(fields.begin(), fields.end(), column) == 0) {
      throw std::runtime_error("no column " + column +
                               "; the file must begin with op,variant,dtype,n,m,d,k, with commas");
    }
  }
  return fields;
}

template <class Number>
std::optional<Number> number_in(Row& row, const std::string& column) {
  if (row[column].empty()) return std::nullopt;
  std::istringstream stream(row[column]);
  Number value{};
  if (!(stream >> value) || !stream.eof() || value < 0) {
    throw std::runtime_error(column + " is \"" + row[column] + "\", not a plain number from 0 up");
  }
  return value;
}

/// An empty field gives the first of `choices`.
std::string choice_in(Row& row, const std::string& column,
                      const std::vector<std::string>& choices) {
  if (row[column].empty()) return choices.front();
  if (std::count(choices.begin(), choices.end(), row[column]) == 0) {
    std::string known;
    for (const std::string& choice : choices) known += ' ' + choice;
    throw std::runtime_error(column + " is \"" + row[column] + "\", not one of" + known);
  }
  return row[column];
}

Case case_of(Row row) {
  for (const std::string column : required_columns) {
    if (row[column].empty()) throw std::runtime_error("no value for " + column);
  }
  const auto size = [&](const char* column) { return *number_in<std::int64_t>(row, column); };
  return {row["op"],
          row["variant"],
          row["dtype"],
          size("n"),
          size("m"),
          size("d"),
          size("k"),
          choice_in(row, "layout", {"right", "left", "padded", "crossed", "row", "column"}),
          choice_in(row, "data",
                    {"normal", "binary", "skewed", "offset", "clustered", "flat", "equal", "inward",
                     "outlier", "uniform", "sheet", "plummer"}),
          choice_in(row, "on", {"context", "instance"}),
          number_in<std::int64_t>(row, "offset").value_or(0),
          number_in<double>(row, "peer_ms"),
          number_in<double>(row, "target_ms")};
}

}  // namespace

std::string Case::name() const {
  std::ostringstream text;
  text << op << '/' << variant << '/' << dtype << '/' << n << '/' << m << '/' << d << '/' << k;
  if (layout != "right") text << '/' << layout;
  if (data != "normal") text << '/' << data;
  if (on != "context") text << '/' << on;
  if (offset != 0) text << "/+" << offset;
  return text.str();
}

std::string Case::line() const {
  std::ostringstream text;
  text << op << ',' << variant << ',' << dtype << ',' << n << ',' << m << ',' << d << ',' << k
       << ',' << layout << ',' << data << ',' << on << ',' << offset;
  return text.str();
}

std::vector<Case> read_cases(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(path + ": " + std::strerror(errno));
  return parse_cases(file, path);
}

std::vector<Case> parse_cases(std::istream& text, const std::string& path) {
  const std::string device = device_name();
  std::string other_device;
  std::vector<std::string> header;
  std::vector<Case> cases;
  int number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    const std::vector<std::string> fields = split_fields(line);
    if (fields.empty() || fields[0].rfind('#', 0) == 0) continue;
    try {
      if (header.empty()) {
        header = header_of(fields);
        continue;
      }
      Row row;
      for (std::size_t i = 0; i < std::min(fields.size(), header.size()); ++i) {
        row[header[i]] = fields[i];
      }
      cases.push_back(case_of(row));
      if (fields.size() > header.size()) throw std::runtime_error("more fields than the header");
      if (device.find(row["timed_on"]) == std::string::npos) {
        other_device = row["timed_on"];
        cases.back().peer_ms.reset();
        cases.back().target_ms.reset();
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(path + ", line " + std::to_string(number) + ": " + error.what());
    }
  }
  if (cases.empty()) throw std::runtime_error(path + ": no cases below a header line");
  if (!other_device.empty()) {
    std::fprintf(stderr, "%s: leaving out the peers' and target times, which are for %s, not %s\n",
                 path.c_str(), other_device.c_str(), device.c_str());
  }
  return cases;
}
