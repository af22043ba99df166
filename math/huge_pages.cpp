#include "math/huge_pages.hpp"

#include <memory>

#include <sys/mman.h>

namespace labelmesh::math {

void prefer_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  if (bytes >= 16 * huge_page && std::align(huge_page, huge_page, data, bytes))
    madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace labelmesh::math
