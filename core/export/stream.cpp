#include "core/export/stream.h"

#include <utility>

namespace traceweld {
namespace {

class TextStream final : public ExportStream {
 public:
  explicit TextStream(std::string text) : text_(std::move(text)) {}

  bool next(std::string& out) override {
    out.append(text_, at_, kPieceBytes);
    at_ += kPieceBytes;
    return at_ < text_.size();
  }

 private:
  std::string text_;
  std::size_t at_ = 0;
};

}  // namespace

std::unique_ptr<ExportStream> textStream(std::string text) {
  return std::make_unique<TextStream>(std::move(text));
}

}  // namespace traceweld
