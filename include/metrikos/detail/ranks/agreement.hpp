// A collective call begins with one exchange, after which all ranks go on or all throw.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/ranks/channel.hpp>

namespace metrikos::detail {

/// How many rows each rank owns.
class Shares {
 public:
  void add(Index rows) { firsts_.push_back(firsts_.back() + rows); }

  Index first(int rank) const { return firsts_[rank]; }
  Index rows(int rank) const { return firsts_[rank + 1] - firsts_[rank]; }
  Index total() const { return firsts_.back(); }

 private:
  std::vector<Index> firsts_{0};
};

/// As C++ spells it, without the library's namespace.
std::string name_of(const std::type_info& type);

class Agreement {
 public:
  Agreement(MPI_Comm communicator, const char* function);

  /// Returns `body()`, which must `conclude` after its own rank's checks and before it sends.
  template <class Body>
  auto guarding(const Body& body) {
    try {
      return body();
    } catch (const std::exception& error) {
      if (!is_concluded_) exchange(0, 0, error.what());
      throw;
    }
  }

  /// Something that must be the same on every rank.
  template <class... Parts>
  void add_term(const char* name, const Parts&... parts) {
    std::ostringstream text;
    text.precision(17);
    ((text << name << " = ") << ... << parts) << '\n';
    terms_ += text.str();
  }

  /// Throws std::invalid_argument if a rank has failed, or if their terms differ.
  void conclude(Index points, Index queries = 0) { exchange(points, queries, nullptr); }

  Channel& channel() const { return channel_; }
  const Shares& points() const { return points_; }
  const Shares& queries() const { return queries_; }

  /// The global index of this rank's first point.
  Index first() const { return points_.first(channel_.rank()); }

 private:
  void exchange(Index points, Index queries, const char* failure);

  Channel& channel_;
  std::string terms_;
  bool is_concluded_ = false;
  Shares points_;
  Shares queries_;
};

}  // namespace metrikos::detail
