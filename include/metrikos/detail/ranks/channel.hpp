// All that Metrikos asks of MPI.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mpi.h>
#include <string>
#include <type_traits>
#include <vector>

#include <metrikos/detail/compat/ieee.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// These are values so that tests can shrink them. All ranks must have the same.
struct ChannelSettings {
  std::size_t longest_message = 1 << 30;  // MPI counts in ints, so longer ones go in pieces.
  std::int64_t block_bytes = 64 << 20;    // Of the points that are passed round at a time.
  std::int64_t halo_bytes = 64 << 20;     // A halo may take this, and twice a rank's own points.
  bool always_stages = false;
};

struct Traffic {
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
};

/// A private duplicate of the caller's communicator, which lives as long as that does.
class Channel {
 public:
  /// The first call for a communicator is collective.
  static Channel& of(MPI_Comm communicator, const char* function);

  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  int rank() const { return rank_; }
  int size() const { return size_; }

  void start_send(const void* data, std::size_t bytes, int to);
  void start_receive(void* data, std::size_t bytes, int from);

  /// Waits for all that was started.
  void finish();

  /// Each rank's value, in rank order.
  template <class T>
  std::vector<T> gather(const T& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_);
    gather_bytes(&own, sizeof(T), all.data());
    return all;
  }

  bool is_true_anywhere(bool own) const;
  std::string broadcast(std::string text, int from) const;

  ChannelSettings settings;
  Traffic sent;

 private:
  explicit Channel(MPI_Comm communicator);
  void gather_bytes(const void* own, int bytes, void* all) const;

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::vector<MPI_Request> requests_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
