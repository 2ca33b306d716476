#pragma once

namespace traceweld {

// Sets the process's allocator up for a short run that fills large tables. Call it first.
void tuneHeap();

}  // namespace traceweld
