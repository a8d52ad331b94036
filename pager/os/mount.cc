#include "pager/os/mount.h"

#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <format>
#include <fstream>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"

namespace ortet::pager {
namespace {

constexpr uint32_t kFuse = 0x65735546;
constexpr uint32_t kOverlayfs = 0x794c7630;

struct NamedType {
  uint32_t type;
  std::string_view name;
};

constexpr auto kSharedTypes = std::to_array<NamedType>({
    {0x00006969, "NFS"},      {0x0000517b, "SMB"},    {0xfe534d42, "SMB"},
    {0xff534d42, "SMB/CIFS"}, {0x01021997, "9p"},     {0x00c36400, "Ceph"},
    {0x5346414f, "AFS"},      {0x6b414653, "AFS"},    {0x73757245, "Coda"},
    {0x0000564c, "NCP"},      {0x0bd00bd0, "Lustre"}, {0x01161970, "GFS2"},
    {0x7461636f, "OCFS2"},    {0x47504653, "GPFS"},   {0x19830326, "BeeGFS"},
    {0x20030528, "OrangeFS"}, {0xaad7aaea, "PanFS"},  {0x013111a8, "IBRIX"},
    {0xbeefdead, "StorNext"}, {0x786f4256, "vboxsf"}, {0x7c7c6673, "prl_fs"},
    {0xbacbacbc, "vmhgfs"},
});

// Most of what FUSE serves lies on another machine, so the exceptions are listed.
constexpr auto kLocalFuseTypes = std::to_array<std::string_view>(
    {"fuse.fuse-overlayfs", "fuse.squashfuse", "fuse.squashfuse_ll", "fuse.snapfuse", "fuse.ext4",
     "fuse.gocryptfs", "fuse.encfs", "fuse.cryfs", "fuse.mergerfs", "fuse.bindfs"});

// A line has the device as its third field, and the type after a lone dash.
std::string FuseTypeOf(uint64_t device, std::istream& mount_info) {
  const std::string wanted = std::format("{}:{}", major(device), minor(device));
  for (std::string line; std::getline(mount_info, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, ' ');
    const auto dash = std::ranges::find(fields, "-");
    if (fields.size() > 2 && fields[2] == wanted && fields.end() - dash > 1) return dash[1];
  }
  return "FUSE";
}

}  // namespace

Mount ClassifyMount(uint32_t type, uint64_t device, std::istream& mount_info) {
  const auto known = std::ranges::find(kSharedTypes, type, &NamedType::type);
  if (known != kSharedTypes.end()) return {.shared_as = std::string(known->name)};
  // FUSE on a block device, such as NTFS or exFAT, has that device's number.
  if (type != kFuse || major(device) != 0) return {.is_overlayfs = type == kOverlayfs};
  std::string name = FuseTypeOf(device, mount_info);
  if (std::ranges::contains(kLocalFuseTypes, name) || name.ends_with(".AppImage")) return {};
  return {.shared_as = std::move(name)};
}

Mount MountOf(const Descriptor& file, FileId id) {
  struct statfs facts{};
  if (fstatfs(file.number(), &facts) != 0) return {};  // A sandbox forbids the question.
  const auto type = static_cast<uint32_t>(facts.f_type);
  std::ifstream mount_info;
  if (type == kFuse) mount_info.open("/proc/self/mountinfo");
  return ClassifyMount(type, id.device, mount_info);
}

}  // namespace ortet::pager
