#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <metrikos/core/checks.hpp>
#include <metrikos/core/context.hpp>
#include <metrikos/core/descriptors.hpp>

namespace metrikos::detail {

template <class On>
inline constexpr bool is_place = Kokkos::is_execution_space<On>::value;

template <class Space>
inline constexpr bool is_place<Context<Space>> = true;

/// One public call, from entry to return: its profiling region, checks, labels and temporaries.
template <class Space>
class Call : public Checks {
 public:
  Call(const char* function, const Context<Space>& context)
      : Call(function, context.workspace_.get()) {}

  Call(const char* function, const Space& space) : Call(function, nullptr) {
    workspace_ = &own_workspace_.emplace(space);
  }

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  ~Call() {
    own_workspace_.reset();
    Kokkos::Profiling::popRegion();
  }

  const Space& space() const { return workspace_->space(); }

  std::string label(const char* step) const { return region_ + "::" + step; }

  /// Uninitialised memory for the kernels of this call.
  template <class T>
  T* temporary(Index count, const char* step) {
    return static_cast<T*>(
        workspace_->buffer(buffers_taken_++, std::size_t(count) * sizeof(T), label(step).c_str()));
  }

 private:
  Call(const char* function, Workspace<Space>* workspace)
      : Checks(function), region_(std::string("Metrikos::") + function), workspace_(workspace) {
    Kokkos::Profiling::pushRegion(region_);
  }

  std::string region_;
  std::optional<Workspace<Space>> own_workspace_;
  Workspace<Space>* workspace_;
  std::size_t buffers_taken_ = 0;
};

}  // namespace metrikos::detail
