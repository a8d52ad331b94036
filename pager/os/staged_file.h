#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "pager/os/descriptor.h"
#include "pager/os/file_system.h"

namespace ortet::pager {

// Where it can, the file has no name at first, so that a killed process leaves nothing. Otherwise
// it has a hidden one. It holds the naming lock, so no handle opens it while it may yet be removed.
class PosixStagedFile final : public StagedFile {
 public:
  PosixStagedFile(std::filesystem::path path, std::filesystem::perms permissions);
  ~PosixStagedFile() override;

  std::unique_ptr<File> Open() override;
  bool Publish(bool replace) override;

  // Writes the content, durably.
  void Fill(std::string_view content);

  // Gives the file its name and calls `confirm`. If that throws, a name that was free is freed
  // again. False if the name is taken and may not be replaced.
  bool Name(bool replace, const std::function<void()>& confirm);

 private:
  void CreateHidden();
  void GiveHiddenName();
  bool LinkAs(const std::filesystem::path& name) const;
  bool TakeFreeName();
  bool RenameOverPlaceholder();
  void Rename();

  const std::filesystem::path path_;
  const unsigned mode_;
  std::unique_ptr<Descriptor> file_;
  std::filesystem::path source_;  // Leads to the file.
  std::filesystem::path hidden_;  // A name of the file's that must not outlive this.
};

}  // namespace ortet::pager
