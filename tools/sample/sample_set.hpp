#pragma once

#include "tools/tables/trial.hpp"

namespace labelmesh::tools {

/// Labelled rows for the demo.
struct SampleSet {
  std::string title;
  std::vector<std::uint8_t> bytes;
  std::vector<std::int32_t> classes;
  std::vector<std::string> class_names;

  LabelledRows rows() const { return {.bytes = bytes, .classes = classes, .class_names = class_names}; }
};

/// Ten noisy closed curves in 64 dimensions, which a few labels describe badly and their neighbours well.
SampleSet generated_set();

/// Fashion-MNIST if Debian's package is installed, and the generated set otherwise.
SampleSet installed_or_generated_set();

}  // namespace labelmesh::tools
