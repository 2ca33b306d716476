#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/model/column.h"

namespace traceweld {

// A table's ids in order of one column; equal values stay in file order.
template <template <class, class> class AnyColumn, class IdType, class Key>
std::vector<IdType> sortedBy(const AnyColumn<IdType, Key>& column) {
  std::vector<IdType> ids;
  ids.reserve(column.size());
  bool sorted = true;
  for (const IdType id : column.ids()) {
    sorted = sorted && (ids.empty() || column[ids.back()] <= column[id]);
    ids.push_back(id);
  }
  // Files hold long sorted runs, which a merge sort makes use of.
  if (!sorted) {
    std::stable_sort(ids.begin(), ids.end(),
                     [&](IdType a, IdType b) { return column[a] < column[b]; });
  }
  return ids;
}

}  // namespace traceweld
