#include <deque>
#include <memory>
#include <optional>

#include "core/input/layer_source.h"
#include "core/input/limits.h"
#include "core/input/scan.h"
#include "core/input/text_decoder.h"

namespace traceweld {

void readFile(const FoundFile& file, InputOpener& opener, ChunkReader& reader,
              Diagnostics& diagnostics) {
  const std::unique_ptr<ByteSource> input = opener.open(file.input);
  ExpansionGuard guard(kFreeExpansionWhenReading);
  MeteredSource metered(*input, guard);
  std::deque<LayerSource> layers;
  ByteSource* content = &metered;
  for (const Layer& layer : file.layers) content = &layers.emplace_back(*content, layer, guard);

  // Small enough to be in the processor's cache still when the reader copies it.
  std::string buffer(128 * kKiB, '\0');
  std::optional<TextDecoder> decoder;
  for (std::uint64_t offset = 0;; offset += buffer.size()) {
    const std::string_view bytes(buffer.data(), content->read(offset, buffer));
    if (!decoder) decoder.emplace(bytes);
    if (const std::string_view text = decoder->decode(bytes); !text.empty()) reader.push(text);
    if (bytes.size() < buffer.size()) break;
  }
  // Damage further out either shows here too, or lies outside this file.
  // NOLINTNEXTLINE(modernize-loop-convert): the core does without <ranges>.
  for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
    if (layer->reportDamage(file.name, diagnostics) || layer->inflater() != nullptr) break;
  }
  reader.finish();
}

}  // namespace traceweld
