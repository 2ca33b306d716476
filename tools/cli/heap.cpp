#include "tools/cli/heap.h"

#include <cstddef>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

namespace traceweld {

// Page faults would take a fifth of the time. So what one pass frees stays for the next, and the
// start of the heap asks for huge pages.
void tuneHeap() {
#ifdef __GLIBC__
  constexpr int kLargestHeapBlock = 32 << 20;  // glibc's own limit
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  // With room to align it, the block still comes from the heap.
  constexpr std::size_t kAdvisedBytes = kLargestHeapBlock - (2 * kHugePage);
  mallopt(M_MMAP_THRESHOLD, kLargestHeapBlock);
  mallopt(M_TRIM_THRESHOLD, 4 * kLargestHeapBlock);
  void* const block = std::aligned_alloc(kHugePage, kAdvisedBytes);
  if (block != nullptr) madvise(block, kAdvisedBytes, MADV_HUGEPAGE);
  std::free(block);
#endif
}

}  // namespace traceweld
