// The host's floating-point environment. Kernels compute with infinities and NaN on purpose, and
// need subnormal numbers. So they must not inherit a caller's traps, flush-to-zero or rounding
// mode.
#pragma once

#include <cfenv>

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Gives this thread the default environment. At its end it puts back the caller's, whose exception
/// flags are then as they were.
class DefaultEnvironment {
 public:
  DefaultEnvironment(const DefaultEnvironment&) = delete;
  DefaultEnvironment& operator=(const DefaultEnvironment&) = delete;

#ifdef __x86_64__  // <cfenv> would also save the x87's state, which takes longer than a tiny call.
  DefaultEnvironment() {
    constexpr unsigned flags = 0x3f;
    constexpr unsigned all_masked = 0x1f80;
    asm volatile("stmxcsr %0" : "=m"(callers_) : : "memory");
    if ((callers_ & ~flags) != all_masked) load(all_masked);
  }
  ~DefaultEnvironment() { load(callers_); }

 private:
  static void load(unsigned state) { asm volatile("ldmxcsr %0" : : "m"(state) : "memory"); }

  unsigned callers_ = 0;
#else
  DefaultEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultEnvironment() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
#endif
};

/// Returns `work()`, for a function that the caller's own kernels inline.
template <class Work>
METRIKOS_INLINE auto in_default_environment(const Work& work) {
#ifdef __CUDA_ARCH__
  return work();
#else
  // A compiler would move arithmetic across the switches, unless it depends on memory in between.
  const DefaultEnvironment environment;
  asm volatile("" : : "r"(&work) : "memory");
  auto result = work();
  asm volatile("" : : "r"(&result) : "memory");
  return result;
#endif
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
