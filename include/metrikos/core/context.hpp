#pragma once

#include <cstddef>
#include <memory>

#include <metrikos/core/workspace.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {
template <class Space>
class Call;
}

/// An execution-space instance plus temporary memory that successive calls reuse.
///
/// Like a View, it is a handle: copies share the memory, and the last one must go before Kokkos is
/// finalised. Use it from one host thread at a time.
template <class Space = Kokkos::DefaultExecutionSpace>
class Context {
  static_assert(Kokkos::is_execution_space<Space>::value,
                "metrikos::Context: pass a Kokkos execution-space instance");

 public:
  using execution_space = Space;

  explicit Context(const Space& space = Space())
      : workspace_(std::make_shared<detail::Workspace<Space>>(space)) {}

  const Space& space() const { return workspace_->space(); }

  /// The bytes of temporary memory now held.
  std::size_t reserved_bytes() const { return workspace_->bytes(); }

  /// Waits for the instance if memory is held, and frees it.
  void release() const { workspace_->release(); }

 private:
  friend class detail::Call<Space>;

  std::shared_ptr<detail::Workspace<Space>> workspace_;
};

}  // namespace metrikos
METRIKOS_IEEE_END
