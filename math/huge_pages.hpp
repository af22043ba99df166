#pragma once

#include <cstddef>

namespace labelmesh::math {

/// Asks for huge pages under memory that has not been written yet. They fill faster, and serve random reads better.
/// Small arrays are left alone: on a virtual machine, one fresh huge page can take milliseconds.
void prefer_huge_pages(void* data, std::size_t bytes);

template <class Array>
void prefer_huge_pages(Array& array) {
  prefer_huge_pages(array.data(), array.size() * sizeof *array.data());
}

}  // namespace labelmesh::math
