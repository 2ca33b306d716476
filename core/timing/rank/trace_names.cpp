#include "core/timing/rank/trace_names.h"

#include "core/model/pytorch_names.h"
#include "core/model/text.h"

namespace traceweld {

NameIndex TraceNames::addWithoutParticulars(std::string_view name) {
  const bool builtIn = name.starts_with("<built-in") && name.ends_with('>');
  const std::size_t address = builtIn ? name.rfind(" at 0x") : std::string_view::npos;
  if (address != std::string_view::npos) return add(concat(name.substr(0, address), '>'));
  return add(stepNumber(name) ? kAnyStep : name);
}

}  // namespace traceweld
