#pragma once

#include <new>
#include <set>

#include <metrikos/neighbors/graph.hpp>

#include "support/spaces.hpp"
#include "support/tool_events.hpp"

/// Makes one of Metrikos' allocations fail, and lists those that succeed until they are freed.
class Scarcity {
 public:
  explicit Scarcity(int granted) : granted_(granted) {}
  Scarcity(const Scarcity&) = delete;
  Scarcity& operator=(const Scarcity&) = delete;

  /// Kokkos tells a tool of an allocation once it is made, so the refused one must be freed here.
  ~Scarcity() {
    if (!has_refused()) return;
    void* const memory = const_cast<void*>(refused_.memory);
    // NOLINTNEXTLINE(bugprone-branch-clone): the two spaces differ on a GPU.
    if (refused_.label.find("::staging") == std::string::npos) {
      DefaultSpace::memory_space().deallocate(memory, refused_.bytes);
    } else {
      metrikos::detail::StagingSpace<DefaultSpace>::type().deallocate(memory, refused_.bytes);
    }
  }

  bool has_refused() const { return refused_.memory != nullptr; }

  std::set<const void*> temporaries;

 private:
  void observe(const ToolEvent& event) {
    if (event.kind == "free") temporaries.erase(event.memory);
    if (event.kind != "allocate" || event.label.rfind("Metrikos::", 0) != 0) return;
    if (granted_-- == 0) {
      refused_ = event;
      throw std::bad_alloc();
    }
    const bool outlives_call = event.label == metrikos::detail::graph_label;
    if (!outlives_call) temporaries.insert(event.memory);
  }

  int granted_;
  ToolEvent refused_;
  Tool tool_{[this](const ToolEvent& event) { observe(event); }};
};
