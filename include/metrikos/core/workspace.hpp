#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Numbered buffers that only grow, used by the kernels queued on one instance.
template <class Space>
class Workspace {
 public:
  explicit Workspace(const Space& space) : space_(space) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { release(); }

  const Space& space() const { return space_; }

  /// The caller orders the new instance after the kernels that use the buffers.
  void move_to(const Space& space) { space_ = space; }

  template <class Label>
  void* buffer(std::size_t number, std::size_t bytes, const Label& label) {
    if (bytes == 0) return nullptr;
    if (number >= buffers_.size()) buffers_.resize(number + 1);
    return grown(buffers_[number], bytes, label);
  }

  char* host_buffer(std::size_t bytes, const std::string& label) {
    return grown(host_buffer_, bytes, [&] { return label; });
  }

  /// A vendor library's handle for this instance, which is empty until its first user fills it.
  std::shared_ptr<void>& blas_handle() { return blas_handle_; }

  std::size_t bytes() const {
    std::size_t total = host_buffer_.size();
    for (const Buffer& held : buffers_) total += held.size();
    return total;
  }

  void release() {
    if (bytes() > 0) wait_for_users();
    buffers_.clear();
    host_buffer_ = {};
    blas_handle_.reset();
  }

 private:
  using Buffer = Kokkos::View<char*, typename Space::memory_space>;

  template <class View, class Label>
  char* grown(View& held, std::size_t bytes, const Label& label) {
    if (held.size() < bytes) {
      if (held.size() > 0) wait_for_users();
      held = View();  // Free first: the two need not fit together.
      held = allocate_uninitialized<View>(space_, label(), bytes);
    }
    return held.data();
  }

  void wait_for_users() const { fence(space_, "Metrikos::Context::release"); }

  Space space_;
  std::vector<Buffer> buffers_;
  Kokkos::View<char*, typename StagingSpace<Space>::type> host_buffer_;
  std::shared_ptr<void> blas_handle_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
