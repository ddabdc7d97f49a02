#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <metrikos/core/checks.hpp>
#include <metrikos/core/context.hpp>
#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/launch.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class On>
struct SpaceOf {
  static_assert(Kokkos::is_execution_space<On>::value,
                "metrikos: pass an execution-space instance or a Context first");
  using type = On;
};

template <class Space>
struct SpaceOf<Context<Space>> : SpaceOf<Space> {};

template <class On>
using space_t = typename SpaceOf<On>::type;

template <class Space>
const Space& space_of(const Space& space) {
  return space;
}

template <class Space>
const Space& space_of(const Context<Space>& context) {
  return context.space();
}

template <class T>
struct UploadKernel {
  static constexpr int capacity = 3072 / int(sizeof(T));  // A kernel's arguments may take 4 KiB.

  T* to;
  T values[capacity];

  KOKKOS_FUNCTION void operator()(Index i) const { to[i] = values[i]; }
};

/// One public call, from entry to return: its floating-point environment, profiling region,
/// checks, labels and temporaries.
template <class Space>
class Call : public Checks {
  static_assert(is_supported_space<Space>, "metrikos: use the Cuda, OpenMP or Serial space");

 public:
  Call(const char* function, const Context<Space>& context)
      : Call(function, context.workspace_.get()) {}

  Call(const char* function, const Space& space) : Call(function, nullptr) {
    workspace_ = &own_workspace_.emplace(space);
  }

  Call(const char* function, Workspace<Space>* workspace)
      : Checks(function),
        is_profiled_(Kokkos::Profiling::profileLibraryLoaded()),
        workspace_(workspace) {
    if (is_profiled_) Kokkos::Profiling::pushRegion(region());
  }

  /// A step of `outer`, whose temporaries the next step reuses.
  Call(const char* function, Call& outer) : Call(function, outer.workspace_) {
    buffers_taken_ = outer.buffers_taken_;
  }

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  ~Call() {
    own_workspace_.reset();
    if (is_profiled_) Kokkos::Profiling::popRegion();
  }

  const Space& space() const { return workspace_->space(); }

  /// Of a kernel or a fence. Only tools read those, and a tiny call would feel making one.
  std::string label(const char* step) const { return is_profiled_ ? name_of(step) : std::string(); }

  /// Uninitialised memory for the kernels of this call.
  template <class T>
  T* temporary(Index count, const char* step) {
    // Allocating on a GPU is slow, and a bare instance does it in every call.
    const std::size_t bytes = ceil_div<std::size_t>(std::size_t(count) * sizeof(T), 256) * 256;
    if (is_host_space<Space> || !own_workspace_ || bytes == 0 || bytes > slab_bytes / 4)
      return budgeted<T>(buffers_taken_++, count, step);
    if (bytes > slab_left_) {
      slab_ = budgeted<char>(buffers_taken_++, slab_bytes, "temporaries");
      slab_left_ = slab_bytes;
    }
    slab_left_ -= bytes;
    return reinterpret_cast<T*>(slab_ + slab_left_);
  }

  /// The same, for memory that a budget limits rather than the inputs. Every call keeps that in the
  /// same buffers, 0 and 1, so that a Context holds it once.
  template <class T>
  T* budgeted(std::size_t buffer, Index count, const char* step) {
    return static_cast<T*>(
        workspace_->buffer(buffer, std::size_t(count) * sizeof(T), [&] { return name_of(step); }));
  }

  /// Host memory to copy through. Each request ends the use of the last.
  char* host_buffer(std::size_t bytes) {
    return workspace_->host_buffer(bytes, name_of("staging"));
  }

  std::shared_ptr<void>& blas_handle() { return workspace_->blas_handle(); }

  /// Has `fill(out)` write to a rank-0 View, waits for the instance, and returns the value.
  template <class T, class Fill>
  T fetch(const Fill& fill) {
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    using Out = Kokkos::View<T, typename Space::memory_space, Unmanaged>;
    Uninitialized<T, 1> storage;
    T& value = *storage.data();
    const Out out(is_host_space<Space> ? &value : temporary<T>(1, "result"));
    fill(out);
    if constexpr (!is_host_space<Space>) {
      Kokkos::deep_copy(space(), Kokkos::View<T, Kokkos::HostSpace, Unmanaged>(&value), out);
    }
    fence(space(), label("result"));
    return value;
  }

  /// A temporary copy of `values`, which may go as soon as this returns. They travel as kernel
  /// arguments, since a queued deep_copy may read its source later.
  template <class T>
  const T* upload(const std::vector<T>& values, const char* step) {
    const auto size = Index(values.size());
    T* const copy = temporary<T>(size, step);
    for (Index first = 0; first < size; first += UploadKernel<T>::capacity) {
      const Index count = std::min(size - first, Index{UploadKernel<T>::capacity});
      UploadKernel<T> kernel{copy + first, {}};
      std::copy_n(values.begin() + first, count, kernel.values);
      run_range(label(step), space(), count, kernel);
    }
    return copy;
  }

  /// Waits for the instance, and returns a copy of `count` values.
  template <class T>
  std::vector<T> download(const T* values, Index count) const {
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    std::vector<T> copy(count);
    Kokkos::deep_copy(
        space(), Kokkos::View<T*, Kokkos::HostSpace, Unmanaged>(copy.data(), count),
        Kokkos::View<const T*, typename Space::memory_space, Unmanaged>(values, count));
    fence(space(), label("download"));
    return copy;
  }

 private:
  static constexpr std::size_t slab_bytes = 1000 << 10;

  std::string region() const { return std::string("Metrikos::") + function(); }
  std::string name_of(const char* step) const { return region() + "::" + step; }

  DefaultEnvironment environment_;
  bool is_profiled_;
  std::optional<Workspace<Space>> own_workspace_;
  Workspace<Space>* workspace_;
  std::size_t buffers_taken_ = 2;
  char* slab_ = nullptr;
  std::size_t slab_left_ = 0;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
