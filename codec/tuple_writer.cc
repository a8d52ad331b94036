#include <format>

#include "codec/scalar_text.h"
#include "ortet/status_macros.h"
#include "ortet/tuple_text.h"

namespace ortet {
namespace {

// Lengthens `out` and returns the new bytes.
char* Grow(std::string& out, size_t size) {
  out.append(size, '\0');
  return out.data() + out.size() - size;
}

}  // namespace

std::optional<ColumnType> TupleWriter::next_type() const {
  if (depth_ > 0 || column_ >= columns_.size()) return std::nullopt;
  return columns_[column_].type;
}

absl::Status TupleWriter::Add(ColumnType type, std::string_view text) {
  ORTET_RETURN_IF_ERROR(BeginElement(type));
  if (absl::Status status = AppendScalar(out_, type, text, place()); !status.ok()) {
    return Error(std::string(status.message()));
  }
  EndElement();
  return absl::OkStatus();
}

absl::Status TupleWriter::AddNull() {
  ORTET_RETURN_IF_ERROR(BeginElement(std::nullopt));
  WriteNull(Grow(out_, NullSize(place())), place());
  EndElement();
  return absl::OkStatus();
}

absl::Status TupleWriter::BeginTuple() {
  ORTET_RETURN_IF_ERROR(BeginElement(ColumnType::kTuple));
  if (depth_ == kMaxTupleDepth) {
    return Error(std::format("tuples nest more than {} deep", kMaxTupleDepth));
  }
  ++depth_;
  out_.push_back(internal::kTupleCode);
  return absl::OkStatus();
}

absl::Status TupleWriter::EndTuple() {
  if (depth_ == 0) return Error("no tuple is open");
  --depth_;
  WriteTupleEnd(Grow(out_, TupleEndSize(place())), place());
  EndElement();
  return absl::OkStatus();
}

absl::Status TupleWriter::Finish() const {
  if (depth_ > 0) return Error("a tuple is still open");
  if (column_ < columns_.size()) return Error("missing from " + ToString(columns_));
  return absl::OkStatus();
}

bool TupleWriter::in_descending_column() const {
  return layout_ == Layout::kKey && column_ < columns_.size() && columns_[column_].descending;
}

absl::Status TupleWriter::BeginElement(std::optional<ColumnType> type) {
  if (depth_ > 0) return absl::OkStatus();
  if (const std::optional<ColumnType> declared = next_type()) {
    if (type && type != declared) {
      return Error(std::format("expected {}, found {}", ToString(*declared), ToString(*type)));
    }
  } else if (!columns_.empty() || layout_ == Layout::kValue) {
    return Error("one too many for " + ToString(columns_));
  }
  column_start_ = out_.size();
  if (in_descending_column()) out_.push_back(internal::kDescendingCode);
  return absl::OkStatus();
}

void TupleWriter::EndElement() {
  if (depth_ > 0) return;
  if (in_descending_column()) internal::FinishDescending(out_, column_start_);
  ++column_;
}

absl::Status TupleWriter::Error(std::string_view what) const {
  return absl::InvalidArgumentError(std::format("column {}: {}", column_ + 1, what));
}

}  // namespace ortet
