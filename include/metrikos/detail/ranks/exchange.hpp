// Messages between buffers in an execution space's memory.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/ranks/agreement.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// One round of messages at a time: list them, `start`, and `finish`. They pass through the host if
/// MPI cannot reach the buffers.
template <class Space>
class Exchange {
 public:
  /// All ranks make one together, once they have all their buffers. No round has over `most_bytes`.
  Exchange(Call<Space>& call, Agreement& ranks, std::size_t most_bytes)
      : call_(call),
        channel_(ranks.channel()),
        stages_(channel_.settings.always_stages || !(is_host_space<Space> || ranks.is_gpu_aware())),
        staging_(stages_ ? call.host_buffer(most_bytes) : nullptr) {
    ranks.settle();
  }

  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  /// If an exception ends a round early, MPI must still be done with the buffers before they go.
  ~Exchange() {
    try {
      channel_.finish();
    } catch (const std::exception&) {  // That first exception is the one to report.
    }
  }

  template <class T>
  void send(const T* values, Index count, int to) {
    add({const_cast<T*>(values), count * sizeof(T), to, false});
  }

  template <class T>
  void receive(T* values, Index count, int from) {
    add({values, count * sizeof(T), from, true});
  }

  /// It first waits for the kernels that are queued.
  void start() {
    if (messages_.empty()) return;
    char* next = staging_;
    for (Message& message : messages_) {
      message.staged = stages_ ? std::exchange(next, next + message.bytes) : message.data;
      if (stages_ && !message.arrives)
        Kokkos::deep_copy(call_.space(), on_host(message), in_space(message));
    }
    fence(call_.space(), call_.label("send"));
    for (const Message& message : messages_) {
      message.arrives ? channel_.start_receive(message.staged, message.bytes, message.rank)
                      : channel_.start_send(message.staged, message.bytes, message.rank);
    }
  }

  void finish() {
    channel_.finish();
    for (const Message& message : messages_) {
      if (stages_ && message.arrives)
        Kokkos::deep_copy(call_.space(), in_space(message), on_host(message));
    }
    messages_.clear();
  }

  void run() {
    start();
    finish();
  }

 private:
  struct Message {
    void* data;
    std::size_t bytes;
    int rank;
    bool arrives;
    void* staged = nullptr;
  };

  template <class Memory>
  using Bytes = Kokkos::View<char*, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  static auto in_space(const Message& message) {
    return Bytes<typename Space::memory_space>(static_cast<char*>(message.data), message.bytes);
  }

  static auto on_host(const Message& message) {
    return Bytes<Kokkos::HostSpace>(static_cast<char*>(message.staged), message.bytes);
  }

  void add(const Message& message) {
    if (message.bytes > 0) messages_.push_back(message);
  }

  Call<Space>& call_;
  Channel& channel_;
  bool stages_;
  char* staging_;
  std::vector<Message> messages_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
