// A worker's side of the JavaScript API. web/api/worker/engine.ts has the types.
#include <emscripten/bind.h>

#include <memory>
#include <stdexcept>
#include <utility>

#include "core/command/files.h"
#include "core/job/task.h"
#include "core/report/report.h"
#include "wasm/values.h"

namespace traceweld::wasm {
namespace {

val orInputError(val result) {
  if (result.isNumber() || result["reason"].isUndefined()) return result;
  throw InputError(result["changed"].isTrue() ? Code::kFileChanged : Code::kUnreadableFile,
                   textFrom(result["reason"]));
}

template <class Body>
val orExportError(const Body& body) {
  return orError([&] {
    try {
      return body();
    } catch (const InputError& error) {
      throw std::runtime_error(explain(error));
    }
  });
}

class JsSource final : public ByteSource {
 public:
  explicit JsSource(val reader) : reader_(std::move(reader)) {}
  ~JsSource() override { reader_.call<void>("close"); }

  std::size_t read(std::uint64_t offset, std::span<char> buffer) override {
    return numberFrom<std::size_t>(
        orInputError(reader_.call<val>("read", numberOf(offset), viewOf(buffer))));
  }
  std::uint64_t size() override { return numberFrom<std::uint64_t>(reader_["size"]); }

 private:
  val reader_;
};

class Runner final : private InputOpener {
 public:
  explicit Runner(val openInput) : openInput_(std::move(openInput)), runner_(*this) {}

  val run(const std::string& request) {
    return orError([&] { return copyOf(runner_.run(request)); });
  }

  // A runner makes one export.
  val openExport(const std::string& request) {
    return orExportError([&] {
      stream_ = runner_.openExport(request, exportResult_.diagnostics);
      return val::undefined();
    });
  }
  // Null after the last piece.
  val nextExportPiece() {
    return orExportError([&] {
      piece_.clear();
      while (more_ && piece_.empty()) more_ = stream_->next(piece_);
      return piece_.empty() ? val::null() : copyOf(piece_);
    });
  }
  // A report that holds nothing but the export's warnings.
  val exportReport() const { return copyOf(reportJson(exportResult_)); }

 private:
  std::unique_ptr<ByteSource> open(std::uint32_t input) override {
    return std::make_unique<JsSource>(orInputError(openInput_(input)));
  }

  val openInput_;
  TaskRunner runner_;
  JobResult exportResult_;
  std::unique_ptr<ExportStream> stream_;
  std::string piece_;
  bool more_ = true;
};

EMSCRIPTEN_BINDINGS(runner) {
  emscripten::class_<Runner>("Runner")
      .constructor<val>()
      .function("run", &Runner::run)
      .function("openExport", &Runner::openExport)
      .function("nextExportPiece", &Runner::nextExportPiece)
      .function("exportReport", &Runner::exportReport);
}

}  // namespace
}  // namespace traceweld::wasm
