// Matrices on the host, and their copies on a device in any layout.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <Kokkos_Core.hpp>

template <class T>
struct Table {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<T> values;

  decltype(auto) operator()(std::int64_t i, std::int64_t j) { return values[i * columns + j]; }
  T operator()(std::int64_t i, std::int64_t j) const { return values[i * columns + j]; }

  std::vector<long double> row(std::int64_t i) const {
    return {values.begin() + i * columns, values.begin() + (i + 1) * columns};
  }
};

template <class T, class Entry>
Table<T> table_from(std::int64_t rows, std::int64_t columns, Entry entry) {
  Table<T> table{rows, columns, std::vector<T>(rows * columns)};
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t j = 0; j < columns; ++j) table(i, j) = T(entry(i, j));
  }
  return table;
}

template <class T>
Table<T> table_of(const std::vector<std::vector<double>>& rows) {
  return table_from<T>(std::int64_t(rows.size()), std::int64_t(rows[0].size()),
                       [&](auto i, auto j) { return rows[i][j]; });
}

template <class T>
Table<T> normal_table(std::int64_t rows, std::int64_t columns, unsigned seed, double mean = 0,
                      double deviation = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal(mean, deviation);
  return table_from<T>(rows, columns, [&](auto /*i*/, auto /*j*/) { return normal(random); });
}

/// Opens a file under the folder that METRIKOS_DATA names. Tests skip themselves without it.
inline std::optional<std::ifstream> open_data(const std::string& path) {
  const char* const folder = std::getenv("METRIKOS_DATA");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  std::ifstream file(std::string(folder) + '/' + path);
  if (!file) throw std::runtime_error("METRIKOS_DATA has no " + path);
  return file;
}

inline std::vector<double> numbers_in(std::istream& stream) {
  std::vector<double> numbers;
  for (double number = 0; stream >> number;) numbers.push_back(number);
  return numbers;
}

enum class Layout { right, left, strided };
inline constexpr Layout all_layouts[] = {Layout::right, Layout::left, Layout::strided};

/// A matrix at an odd address, in a buffer whose other elements show any stray write.
template <class Space, class T>
class DeviceTable {
 public:
  using View = Kokkos::View<T**, Kokkos::LayoutStride, typename Space::memory_space>;
  static inline const T filler = T(77);

  DeviceTable(std::int64_t rows, std::int64_t columns, Layout layout = Layout::right)
      : rows_(rows),
        columns_(columns),
        row_stride_(layout == Layout::left    ? 1
                    : layout == Layout::right ? columns
                                              : 2 * columns + 3),
        column_stride_(layout == Layout::left    ? rows
                       : layout == Layout::right ? 1
                                                 : 2),
        buffer_("table", (layout == Layout::strided ? rows * row_stride_ : rows * columns) + 2) {
    Kokkos::deep_copy(buffer_, filler);
  }

  explicit DeviceTable(const Table<T>& table, Layout layout = Layout::right)
      : DeviceTable(table.rows, table.columns, layout) {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), buffer_);
    for (std::int64_t i = 0; i < rows_; ++i) {
      for (std::int64_t j = 0; j < columns_; ++j) host.data()[offset(i, j)] = table(i, j);
    }
    Kokkos::deep_copy(buffer_, host);
  }

  View view() const {
    return View(buffer_.data() + 1,
                Kokkos::LayoutStride(rows_, row_stride_, columns_, column_stride_));
  }

  auto row(std::int64_t i) const { return Kokkos::subview(view(), i, Kokkos::ALL); }

  /// Throws if anything was written beside the matrix.
  Table<T> download() const {
    const auto host = Kokkos::create_mirror(Kokkos::HostSpace(), buffer_);
    Kokkos::deep_copy(host, buffer_);
    Table<T> table = table_from<T>(rows_, columns_, [&](auto i, auto j) {
      return std::exchange(host.data()[offset(i, j)], filler);
    });
    if (std::size_t(std::count(host.data(), host.data() + host.size(), filler)) != host.size()) {
      throw std::runtime_error("an element beside the matrix was overwritten");
    }
    return table;
  }

 private:
  std::int64_t offset(std::int64_t i, std::int64_t j) const {
    return 1 + i * row_stride_ + j * column_stride_;
  }

  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t row_stride_;
  std::int64_t column_stride_;
  Kokkos::View<T*, typename Space::memory_space> buffer_;
};
