#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "engine/object/object.h"
#include "tools/frame/command.h"

namespace ortet::tools {

using internal::Object;

// A command whose first argument is DB. It also takes --timeout and --single-machine.
class DatabaseCommand : public Command {
 public:
  void Declare(Syntax& syntax) final;

 protected:
  virtual void DeclareRest(Syntax& syntax) = 0;

  const std::string& path() const { return path_; }

  // Neither creates the file.
  Database OpenToRead() const;
  Database OpenToWrite() const;

  ReadTxn BeginRead() const { return Must(OpenToRead().BeginRead()); }

  // Both run `change` in a transaction and commit it. The second creates a missing file and says
  // so, or removes it again if it fails or is interrupted.
  void Change(const std::function<void(WriteTxn&)>& change) const;
  void CreateOrChange(const std::function<void(WriteTxn&)>& change) const;

 private:
  Options OptionsToWrite() const;
  Database Open(const Options& options) const;

  std::string path_;
  std::optional<std::string> timeout_;
  bool single_machine_ = false;
};

// Throws Failure with status kNotFound if the name is absent.
Object FindObject(const ReadTxn& txn, std::string_view name);

// As FindObject, but a sequence is bad usage.
Object FindTableOrIndex(const ReadTxn& txn, std::string_view name);

}  // namespace ortet::tools
