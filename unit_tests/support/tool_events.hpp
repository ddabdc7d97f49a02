// What a Kokkos tool sees of a call.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include <Kokkos_Core.hpp>

struct ToolEvent {
  std::string kind;  // push, pop, for, reduce, scan, fence, allocate or free
  std::string label{};
  std::uint32_t instance = 0;    // Of a kernel or a fence.
  const void* memory = nullptr;  // That is allocated or freed.
  std::uint64_t bytes = 0;
};

/// Passes each event to an observer, for as long as it lives.
class Tool {
 public:
  explicit Tool(std::function<void(const ToolEvent&)> own) {
    namespace tools = Kokkos::Tools::Experimental;
    observer = std::move(own);
    tools::set_push_region_callback([](const char* name) { tell({"push", name}); });
    tools::set_pop_region_callback([] { tell({"pop"}); });
    tools::set_begin_parallel_for_callback([](const char* name, std::uint32_t on, std::uint64_t*) {
      tell({"for", name, on});
    });
    tools::set_begin_parallel_reduce_callback(
        [](const char* name, std::uint32_t on, std::uint64_t*) {
          tell({"reduce", name, on});
        });
    tools::set_begin_parallel_scan_callback([](const char* name, std::uint32_t on, std::uint64_t*) {
      tell({"scan", name, on});
    });
    tools::set_begin_fence_callback([](const char* name, std::uint32_t on, std::uint64_t*) {
      // Kokkos has fences that are there only for a tool, or for its bounds checks.
      const auto has = [&](const char* words) { return std::strstr(name, words) != nullptr; };
      if (!has("Kokkos::Tools::") && !has("Debug Only")) tell({"fence", name, on});
    });
    // Each CUDA team launch reports an empty allocation.
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* name, const void* memory, std::uint64_t bytes) {
          if (bytes > 0) tell({"allocate", name, 0, memory, bytes});
        });
    tools::set_deallocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* name, const void* memory, std::uint64_t bytes) {
          if (bytes > 0) tell({"free", name, 0, memory, bytes});
        });
  }

  Tool(const Tool&) = delete;
  Tool& operator=(const Tool&) = delete;
  ~Tool() { Kokkos::Tools::Experimental::set_callbacks(earlier_); }

 private:
  static void tell(const ToolEvent& event) {
    static std::mutex turns;  // OpenMP's threads allocate their scratch all at once.
    const std::lock_guard<std::mutex> turn(turns);
    observer(event);
  }

  static inline std::function<void(const ToolEvent&)> observer;

  Kokkos::Tools::Experimental::EventSet earlier_ = Kokkos::Tools::Experimental::get_callbacks();
};

template <class Call>
std::vector<ToolEvent> all_tool_events_of(const Call& call) {
  std::vector<ToolEvent> events;
  const Tool tool([&](const ToolEvent& event) { events.push_back(event); });
  call();
  return events;
}

/// Only the regions, kernels and allocations, each as its kind and its label.
template <class Call>
std::vector<std::string> tool_events_of(const Call& call) {
  std::vector<std::string> events;
  for (const ToolEvent& event : all_tool_events_of(call)) {
    if (event.kind != "fence" && event.kind != "free")
      events.push_back(event.kind == "pop" ? event.kind : event.kind + ' ' + event.label);
  }
  return events;
}
