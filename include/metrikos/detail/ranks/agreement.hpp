// A collective call begins with one exchange, after which all ranks go on or all throw. Its steps
// that may run out of memory end with another.
#pragma once

#include <optional>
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
    ((text << name << " = ") << ... << plain(parts)) << '\n';
    terms_ += text.str();
  }

  /// Throws std::invalid_argument if a rank has failed, or if their terms differ.
  void conclude(Index points, Index queries = 0) { exchange(points, queries, nullptr); }

  /// Runs `work`, which sends nothing, unless earlier work has failed. A failure waits for
  /// `settle`.
  template <class Work>
  void attempt(const Work& work) {
    try {
      if (!failure_) work();
    } catch (const std::exception& error) {
      failure_ = {error.what(), dynamic_cast<const std::length_error*>(&error) != nullptr};
    }
  }

  /// Throws on every rank if any has failed: std::length_error if that did, or std::runtime_error.
  void settle() const;

  template <class Work>
  void together(const Work& work) {
    attempt(work);
    settle();
  }

  Channel& channel() const { return channel_; }
  const Shares& points() const { return points_; }
  const Shares& queries() const { return queries_; }

  /// The global index of this rank's first point.
  Index first() const { return points_.first(channel_.rank()); }

 private:
  struct Failure {
    std::string message;
    bool is_of_length;
  };

  /// Without the sign of a zero.
  template <class Part>
  static decltype(auto) plain(const Part& part) {
    if constexpr (std::is_floating_point_v<Part>) {
      return part + 0;
    } else {
      return part;
    }
  }

  void exchange(Index points, Index queries, const char* failure);

  Channel& channel_;
  std::string terms_;
  bool is_concluded_ = false;
  std::optional<Failure> failure_;
  Shares points_;
  Shares queries_;
};

}  // namespace metrikos::detail
