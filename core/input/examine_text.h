#pragma once

#include "core/input/scan.h"
#include "core/input/scan_level.h"

namespace traceweld {

// Fills in the kind, sizes, fingerprint and head of a file that is no container, given its path
// and whether it was named. Throws InputError if it is of no use: kNotATrace for a stranger.
void examineText(ScanLevel& content, FoundFile& file);

}  // namespace traceweld
