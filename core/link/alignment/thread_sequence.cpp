#include "core/link/alignment/thread_sequence.h"

#include <map>
#include <optional>

#include "core/model/id_map.h"
#include "core/model/pytorch_names.h"

namespace traceweld::alignment {
namespace {

// Growing would leave as much memory again in freed pieces.
void reserve(ThreadSequence& thread, std::size_t operators) {
  for (auto* column :
       {&thread.rows, &thread.names, &thread.parentNames, &thread.shapes, &thread.sequences}) {
    column->reserve(operators);
  }
}

void push(ThreadSequence& thread, std::uint32_t row, StringId name, StringId parentName,
          std::uint32_t shape, std::int64_t sequence) {
  thread.rows.push_back(row);
  thread.names.push_back(name.index());
  thread.parentNames.push_back(parentName.index());
  thread.shapes.push_back(shape);
  thread.sequences.push_back(sequence < 0 ? 0 : static_cast<std::uint32_t>(sequence) + 1);
}

std::vector<ThreadSequence> hostSequences(const RankTrace& trace, const HostTree& tree,
                                          const OperatorNames& names, std::vector<bool>& shared) {
  const HostNodes& nodes = trace.host.nodes;
  std::vector<ThreadSequence> threads;
  IdMap<ThreadId> threadByNumber;
  std::map<std::uint32_t, std::size_t> operatorsOn;
  for (const NodeId node : tree.operators) ++operatorsOn[nodes.thread[node]];
  Column<NodeId, StringId> nearestName(nodes.size());
  for (const NodeId node : tree.operators) {
    const NodeId parent = trace.links.nodeParent[node];
    const StringId parentName = parent ? nearestName[parent] : StringId();
    const StringId name = names.inKineto(nodes.name[node]);
    nearestName[node] = name ? name : parentName;
    const std::optional<std::int64_t> step = stepNumber(trace.strings[nodes.name[node]]);
    if (!name && !step) continue;
    if (name) shared[name.index()] = true;
    const ThreadId thread = threadByNumber.insert(nodes.thread[node], ThreadId(threads.size()));
    if (thread.index() == threads.size())
      reserve(threads.emplace_back(), operatorsOn[nodes.thread[node]]);
    push(threads[thread.index()], node.index(), step ? StringId(kStep) : name, parentName,
         nodes.shapeHash[node], step.value_or(nodes.sequence[node]));
  }
  return threads;
}

std::vector<ThreadSequence> deviceSequences(const RankTrace& trace,
                                            const std::vector<bool>& shared) {
  const Ops& ops = trace.device.ops;
  std::vector<ThreadSequence> threads(trace.device.threads.size());
  std::vector<std::size_t> operatorsOn(threads.size());
  for (const OpId op : ops.ids()) ++operatorsOn[ops.thread[op].index()];
  for (std::size_t i = 0; i < threads.size(); ++i) reserve(threads[i], operatorsOn[i]);
  std::vector<std::optional<std::uint32_t>> shapeHashes(trace.strings.size());
  const auto shapeOf = [&](StringId shapes) -> std::uint32_t {
    if (!shapes) return 0;
    std::optional<std::uint32_t>& hash = shapeHashes[shapes.index()];
    if (!hash) hash = shapeHash(trace.strings[shapes]);
    return *hash;
  };
  Column<OpId, StringId> nearestName(ops.size());
  for (const OpId op : trace.links.opsByStart) {
    const OpId parent = trace.links.opParent[op];
    const StringId parentName = parent ? nearestName[parent] : StringId();
    const StringId name = ops.name[op];
    const bool inHost = name && shared[name.index()];
    nearestName[op] = inHost ? name : parentName;
    const std::optional<std::int64_t> step = stepNumber(trace.strings[name]);
    if (!inHost && !step) continue;
    push(threads[ops.thread[op].index()], op.index(), step ? StringId(kStep) : name, parentName,
         shapeOf(ops.inputShapes[op]), step.value_or(ops.sequence[op]));
  }
  return threads;
}

}  // namespace

ThreadSequences threadSequences(const RankTrace& trace, const HostTree& tree,
                                const OperatorNames& names) {
  std::vector<bool> shared(trace.strings.size());
  ThreadSequences threads{.host = hostSequences(trace, tree, names, shared)};
  threads.device = deviceSequences(trace, shared);
  return threads;
}

}  // namespace traceweld::alignment
