#pragma once

#include "messages/view.hpp"
#include "tools/console/page.hpp"

namespace labelmesh::tools {

struct ScreenSize {
  int columns = 80;
  int rows = 24;
  bool operator==(const ScreenSize&) const = default;
};

/// As much history as a screen of this size can show.
messages::Depth dashboard_depth(ScreenSize size);

/// One frame of `top`: exactly so many lines of so many columns. `alarm`, if any, takes the place of the last line.
Page dashboard(const messages::ClusterView& view, ScreenSize size, const std::string& alarm = "");

}  // namespace labelmesh::tools
