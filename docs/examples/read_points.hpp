// Reads a text file of points: a row of numbers per line, separated by commas, semicolons or
// blanks.
#pragma once

#include <algorithm>
#include <cctype>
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
  std::vector<double> values;      // Row by row.
  std::vector<std::string> notes;  // What was skipped or assumed, for the user to check.

  std::size_t rows() const { return columns == 0 ? 0 : values.size() / columns; }
};

using Fields = std::vector<std::string>;

inline bool contains(const std::string& text, char letter) {
  return text.find(letter) != std::string::npos;
}

inline std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// A spreadsheet's #N/A or #REF! is a value and not a comment, or its row would be dropped.
inline std::string without_comment(const std::string& line) {
  const std::size_t mark = line.find('#');
  if (mark == std::string::npos) return line;
  const std::size_t capitals = std::strspn(&line[mark + 1], "ABCDEFGHIJKLMNOPQRSTUVWXYZ/");
  return capitals >= 2 ? line : line.substr(0, mark);
}

/// A blank `separator` stands for any run of blanks and tabs.
inline Fields split(const std::string& line, char separator) {
  Fields fields(1);
  bool is_quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || (letter == '\t' ? ' ' : letter) != separator) {
      fields.back() += letter;
    } else if (separator != ' ' || !fields.back().empty()) {
      fields.emplace_back();
    }
  }
  std::transform(fields.begin(), fields.end(), fields.begin(), trimmed);
  while (!fields.empty() && fields.back().empty()) fields.pop_back();  // Spreadsheets pad rows.
  return fields;
}

/// Between semicolons or tabs, a comma is part of a number.
inline char separator_of(const std::string& line) {
  if (contains(line, ';')) return ';';
  const Fields fields = split(line, ',');
  const auto has_tab = [](const std::string& field) { return contains(field, '\t'); };
  return contains(line, ',') && std::none_of(fields.begin(), fields.end(), has_tab) ? ',' : ' ';
}

/// Whether a field may head a column. A mistyped or missing number may not.
inline bool is_name(const std::string& field) {
  for (const char* missing :
       {"nan", "NaN", "inf", "-inf", "Inf", "NA", "N/A", "n/a", "#N/A", "null", "NULL"}) {
    if (field == missing) return false;
  }
  if (field[0] == '#' && contains("!?", field.back())) return false;
  const auto first = std::find_if(field.begin(), field.end(),
                                  [](unsigned char letter) { return std::isalnum(letter) != 0; });
  return first == field.end() || std::isdigit(*first) == 0;
}

/// Whether the comma or point at `mark` may be that of 1,234 or 1.234 for a whole number.
inline bool may_group_thousands(const std::string& number, std::size_t mark) {
  const std::size_t first = number.find_first_not_of("+-");
  return number[first] != '0' && first < mark && mark <= first + 3 && mark + 4 == number.size();
}

/// Takes a file's lines in order. Its first point fixes the separator and the number of columns.
class PointReader {
 public:
  explicit PointReader(const std::string& path) : path_(path) {}

  void take(const std::string& line) {
    ++line_;
    if (contains(line, '\0')) fail("this is not plain text. Save the file as UTF-8");
    const std::string text = without_comment(line);
    if (points_.columns == 0) separator_ = separator_of(text);
    const Fields fields = split(text, separator_);
    if (fields.empty()) {
      if (text != line) skip(line);
    } else if (points_.columns > 0) {
      add(fields);
    } else {
      take_at_top(line, fields);
    }
  }

  PointList finish() {
    for (const std::string& doubt : {bad_first_row_, doubtful_mark_}) {
      if (!doubt.empty()) throw std::runtime_error(doubt);
    }
    if (points_.rows() < 2) throw std::runtime_error(path_ + ": it holds fewer than two points");
    if (skipped_ > most_shown) note("Skipped " + std::to_string(skipped_) + " lines in all");
    if (mark_ == ',') note("Read the commas as decimal marks");
    return points_;
  }

 private:
  static constexpr std::size_t most_shown = 5;

  /// A line of mixed words and numbers is a title if a header follows, and otherwise a bad point.
  void take_at_top(const std::string& line, const Fields& fields) {
    if (std::all_of(fields.begin(), fields.end(), is_name)) {
      names_ = fields.size() - std::count(fields.begin(), fields.end(), "");
      header_separator_ = separator_;
      bad_first_row_.clear();
      return skip(line);
    }
    if (const auto bad = std::find_if_not(fields.begin(), fields.end(), is_number);
        bad != fields.end()) {
      if (bad_first_row_.empty()) bad_first_row_ = located(fault_of(*bad));
      return skip(line);
    }
    if (!bad_first_row_.empty()) throw std::runtime_error(bad_first_row_);
    points_.columns = fields.size();
    // One name over three columns or more is a title, and a name may have blanks in it.
    const bool has_too_few =
        names_ < points_.columns && (names_ > 1 || (names_ == 1 && points_.columns == 2));
    if (has_too_few || (names_ > points_.columns && header_separator_ != ' ')) {
      fail("it has " + std::to_string(points_.columns) + " numbers, but the header names " +
           std::to_string(names_) +
           ". Look for row numbers, decimal commas or missing values, and put \"# \" before a "
           "title");
    }
    if (names_ == 0 && fields.size() > 1 && fields[0] == "0" && fields[1] == "1" &&
        fields.back() == std::to_string(fields.size() - 1)) {
      note("Read line " + std::to_string(line_) +
           " as a point. If it numbers the columns, remove it");
    }
    add(fields);
  }

  /// NaN if the field is no number.
  static double value_of(std::string field) {
    std::replace(field.begin(), field.end(), ',', '.');
    char* end = nullptr;
    const double value = std::strtod(field.c_str(), &end);
    return field.empty() || *end != '\0' ? std::nan("") : value;
  }

  static bool is_number(const std::string& field) { return std::isfinite(value_of(field)); }

  static std::string fault_of(const std::string& field) {
    if (field.empty()) return "a value is missing";
    return '"' + field.substr(0, 60) + "\" is not a finite number. Write numbers like -1234.5, " +
           "keep to one of commas, semicolons or blanks between them, and start other lines with "
           "\"# \"";
  }

  void add(const Fields& fields) {
    for (const std::string& field : fields) {
      points_.values.push_back(value_of(field));
      if (!std::isfinite(points_.values.back())) fail(fault_of(field));
    }
    if (fields.size() != points_.columns) {
      fail("it has " + std::to_string(fields.size()) + " numbers, but the first point has " +
           std::to_string(points_.columns) +
           ". Give every point all its numbers, with the same separator");
    }
    for (const std::string& field : fields) check_decimal_mark(field);
  }

  void check_decimal_mark(const std::string& number) {
    const std::size_t mark = number.find_first_of(".,");
    if (mark == std::string::npos) return;
    if (mark_ == '\0') {
      mark_ = number[mark];
      doubtful_mark_ =
          located('"' + number + "\" may have a mark of decimals or of thousands. Use " +
                  "points for decimals, nothing for thousands, and commas between numbers");
    }
    if (number[mark] != mark_) {
      fail('"' + number +
           "\" and an earlier number differ in their decimal marks. Use one kind, and " +
           "nothing for thousands");
    }
    // Semicolons come from the countries that mark thousands with points.
    if (!may_group_thousands(number, mark) || (mark_ == '.' && separator_ != ';'))
      doubtful_mark_.clear();
  }

  void skip(const std::string& line) {
    if (++skipped_ <= most_shown)
      note("Skipped line " + std::to_string(line_) + ": " + line.substr(0, 80));
  }

  void note(const std::string& text) { points_.notes.push_back(text); }

  std::string located(const std::string& fault) const {
    return path_ + ", line " + std::to_string(line_) + ": " + fault;
  }

  [[noreturn]] void fail(const std::string& fault) const {
    throw std::runtime_error(located(fault));
  }

  std::string path_;
  PointList points_;
  std::size_t line_ = 0;
  std::size_t skipped_ = 0;
  std::size_t names_ = 0;  // In the last header.
  char header_separator_ = ' ';
  char separator_ = ' ';
  char mark_ = '\0';           // Of decimals.
  std::string bad_first_row_;  // This error stands unless a header follows.
  std::string doubtful_mark_;  // This one stands until some mark is surely one of decimals.
};

/// Skips empty lines, # comments and a header. Throws, naming the line, at whatever else is no
/// point.
inline PointList read_points(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(path + ": " + std::strerror(errno));

  PointReader reader(path);
  for (std::string text; std::getline(file, text);) {
    if (text.rfind("\xEF\xBB\xBF", 0) == 0) text.erase(0, 3);
    std::istringstream lines(text.empty() ? "\r" : text);  // A carriage return ends a line too.
    for (std::string line; std::getline(lines, line, '\r');) reader.take(line);
  }
  if (file.bad()) throw std::runtime_error(path + ": " + std::strerror(errno));
  return reader.finish();
}
