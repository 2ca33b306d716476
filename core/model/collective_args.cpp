#include "core/model/collective_args.h"

namespace traceweld {

void CollectiveArgs::fillGapsFrom(const CollectiveArgs& other) {
  using Args = CollectiveArgs;
  const auto fill = [&](auto... fields) {
    ((this->*fields = this->*fields ? this->*fields : other.*fields), ...);
  };
  fill(&Args::name, &Args::dataType, &Args::groupName, &Args::groupDescription, &Args::groupRanks,
       &Args::inSplits, &Args::outSplits, &Args::groupHandle, &Args::groupSize, &Args::inElements,
       &Args::outElements, &Args::elementBytes, &Args::groupRank, &Args::sourceRank,
       &Args::destinationRank, &Args::rankStart, &Args::rankStride, &Args::sequence,
       &Args::commsId);
}

}  // namespace traceweld
