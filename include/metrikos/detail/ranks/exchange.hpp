// Messages between buffers in an execution space's memory.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/ranks/channel.hpp>

namespace metrikos::detail {

/// One round of messages at a time: list them, `start`, and `finish`. They pass through the host if
/// MPI cannot reach the buffers.
template <class Space>
class Exchange {
 public:
  Exchange(Call<Space>& call, Channel& channel)
      : call_(call),
        channel_(channel),
        stages_(channel.settings.always_stages ||
                !(is_host_space<Space> || channel.settings.reads_gpu_memory)) {}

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
    char* next = stages_ ? call_.host_buffer(bytes_) : nullptr;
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
    bytes_ = 0;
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
    if (message.bytes == 0) return;
    messages_.push_back(message);
    bytes_ += message.bytes;
  }

  Call<Space>& call_;
  Channel& channel_;
  bool stages_;
  std::vector<Message> messages_;
  std::size_t bytes_ = 0;
};

}  // namespace metrikos::detail
