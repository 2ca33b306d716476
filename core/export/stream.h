#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace traceweld {

// An export is pulled piece by piece, so that a slow consumer holds it back.
class ExportStream {
 public:
  // What a writer aims for in one call: little enough to stay in the processor's cache.
  static constexpr std::size_t kPieceBytes = 1 << 18;

  virtual ~ExportStream() = default;
  // Appends about a megabyte at most, perhaps nothing. False once the last piece is appended.
  // Throws InputError.
  virtual bool next(std::string& out) = 0;
};

std::unique_ptr<ExportStream> textStream(std::string text);

}  // namespace traceweld
