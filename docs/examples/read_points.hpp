// Reads a text file of points: a row of numbers per line, separated by commas or by blanks.
#pragma once

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct PointList {
  std::size_t columns = 0;
  std::vector<double> values;  // Row by row.

  std::size_t rows() const { return columns == 0 ? 0 : values.size() / columns; }
};

inline std::string trimmed(const std::string& text, const char* padding) {
  const std::size_t first = text.find_first_not_of(padding);
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(padding) + 1 - first);
}

inline double parse_number(const std::string& field) {
  const std::string text = trimmed(field, " \t\"");
  if (text.empty()) throw std::runtime_error("a value is missing");
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !std::isfinite(value)) {
    throw std::runtime_error(
        '"' + text + "\" is not a finite number. Use a decimal point, put " +
        "either commas or blanks (not both) between numbers, and start other lines with \"# \"");
  }
  return value;
}

inline std::vector<double> parse_row(std::string line) {
  if (line.find('\0') != std::string::npos) {
    throw std::runtime_error("this is not plain text. Save the file as UTF-8");
  }
  // Without the blank, a spreadsheet's #N/A would silently drop its row.
  line = line.substr(0, (line + ' ').find("# "));
  line.erase(line.find_last_not_of(" \t,") + 1);  // Spreadsheets pad rows with commas.

  std::vector<double> row;
  std::istringstream fields(line);
  const bool has_commas = line.find(',') != std::string::npos;
  for (std::string field; has_commas ? std::getline(fields, field, ',') : fields >> field;) {
    row.push_back(parse_number(field));
  }
  return row;
}

/// Skips empty lines and # comments. Throws, naming the line, at anything else that is no point.
inline PointList read_points(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(path + ": " + std::strerror(errno));

  PointList points;
  std::size_t number = 0;
  for (std::string text; std::getline(file, text);) {
    if (number == 0 && text.rfind("\xEF\xBB\xBF", 0) == 0) text.erase(0, 3);
    std::istringstream lines(text.empty() ? "\r" : text);  // A carriage return ends a line too.
    for (std::string line; std::getline(lines, line, '\r');) {
      ++number;
      try {
        const std::vector<double> row = parse_row(line);
        if (points.columns == 0) points.columns = row.size();
        if (!row.empty() && row.size() != points.columns) {
          throw std::runtime_error("it has " + std::to_string(row.size()) +
                                   " numbers, but the first point has " +
                                   std::to_string(points.columns));
        }
        points.values.insert(points.values.end(), row.begin(), row.end());
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(path + ", line " + std::to_string(number) + ": " + error.what());
      }
    }
  }
  if (file.bad()) throw std::runtime_error(path + ": " + std::strerror(errno));
  if (points.rows() < 2) throw std::runtime_error(path + ": it holds fewer than two points");
  return points;
}
