// In a collective call, all ranks go on or all throw. It begins with an exchange of terms, and the
// ranks `settle` before each later round of messages and at the end. A rank that fails in between
// goes straight to the next of those.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/ranks/channel.hpp>

METRIKOS_IEEE_BEGIN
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

  /// Runs `body`, which must `conclude` after its own rank's checks and before it sends.
  template <class Body>
  void guarding(const Body& body) {
    attempt(body);
    if (!is_concluded_) conclude(0);
    settle();
  }

  /// Something that must be the same on every rank.
  template <class... Parts>
  void add_term(const char* name, const Parts&... parts) {
    std::ostringstream text;
    text.precision(17);
    ((text << name << " = ") << ... << plain(parts)) << '\n';
    terms_ += text.str();
  }

  /// Throws if a rank has failed, or if their terms differ.
  void conclude(Index points, Index queries = 0);

  /// Runs `work` unless earlier work has failed. A failure of this rank alone waits for `settle`.
  template <class Work>
  void attempt(const Work& work) {
    try {
      if (failure_ == Failure::none) work();
    } catch (...) {
      keep_exception();
    }
  }

  /// Throws on every rank if any has failed.
  void settle();

  /// Whether this rank may hand MPI device buffers. The ranks need not agree on that.
  bool is_gpu_aware() const { return is_gpu_aware_; }

  Channel& channel() const { return channel_; }
  const Shares& points() const { return points_; }
  const Shares& queries() const { return queries_; }

  /// The global index of this rank's first point.
  Index first() const { return points_.first(channel_.rank()); }

 private:
  enum class Failure { none, invalid_argument, length_error, runtime_error };

  /// Without the sign of a zero.
  template <class Part>
  static decltype(auto) plain(const Part& part) {
    if constexpr (std::is_floating_point_v<Part>) {
      return part + 0;
    } else {
      return part;
    }
  }

  /// Records the exception that is being handled, or passes it on if every rank is throwing it.
  void keep_exception();

  [[noreturn]] void throw_failure_of(int rank, Failure failure, bool names_rank);

  Channel& channel_;
  std::string terms_;
  bool is_gpu_aware_ = false;
  bool is_concluded_ = false;
  bool all_throw_ = false;
  Failure failure_ = Failure::none;
  std::string message_;
  Shares points_;
  Shares queries_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
