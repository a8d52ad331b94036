// Loads Unicode's character data, closes the file, opens it again, and answers questions from it.
//
//   unicode_service /usr/share/unicode/UnicodeData.txt unicode.ortet
#include <ortet/ortet.h>

#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace {

using ortet::Eq;
using ortet::Key;

struct Character {
  std::string name;
  std::string category;
  std::string direction;
};

using CharacterRecord =
    ortet::Record<&Character::name, &Character::category, &Character::direction>;

constexpr ortet::Index<Key<std::string>> kByCategory("by_category");
constexpr ortet::Index<Key<std::string>> kByDirection("by_direction");
constexpr ortet::IndexedTable kCharacters(
    ortet::Table<Key<uint64_t>, CharacterRecord>("characters"),
    ortet::IndexedBy(kByCategory, &Character::category),
    ortet::IndexedBy(kByDirection, &Character::direction));
// (name, code point) to category. The name alone is not unique: 65 characters are "<control>".
constexpr ortet::Table<Key<std::string, uint64_t>, ortet::Value<std::string_view>> kNames("names");

absl::Status Load(const char* input_path, const char* path) {
  std::ifstream input(input_path);
  if (!input) return absl::NotFoundError(absl::StrFormat("cannot read %s", input_path));
  ORTET_ASSIGN_OR_RETURN(auto db, ortet::Database::Open(path));
  ORTET_ASSIGN_OR_RETURN(auto txn, db.BeginWrite());
  ORTET_ASSIGN_OR_RETURN(auto characters, kCharacters.Open(txn));
  ORTET_ASSIGN_OR_RETURN(auto names, kNames.Open(txn));
  int lines = 0;
  for (std::string line; std::getline(input, line); ++lines) {
    const std::vector<std::string> fields = absl::StrSplit(line, ';');
    uint64_t code = 0;
    if (fields.size() < 5 || !absl::SimpleHexAtoi(fields[0], &code)) {
      return absl::InvalidArgumentError(absl::StrFormat("line %d is not a character", lines + 1));
    }
    const Character character = {fields[1], fields[2], fields[4]};
    ORTET_RETURN_IF_ERROR(characters.Put(code, character));
    ORTET_RETURN_IF_ERROR(names.Put({character.name, code}, character.category));
  }
  ORTET_RETURN_IF_ERROR(txn.Commit());
  absl::PrintF("Loaded %d characters in one transaction.\n", lines);
  return absl::OkStatus();
}

void PrintLine(uint64_t code, const std::string& name) {
  absl::PrintF("  U+%04X %s\n", code, name);
}

absl::Status Answer(const char* path) {
  ORTET_ASSIGN_OR_RETURN(const auto db, ortet::Database::Open(path, {.read_only = true}));
  ORTET_ASSIGN_OR_RETURN(const auto snapshot, db.BeginRead());
  ORTET_ASSIGN_OR_RETURN(const auto characters, kCharacters.Open(snapshot));
  ORTET_ASSIGN_OR_RETURN(const auto names, kNames.Open(snapshot));
  ORTET_ASSIGN_OR_RETURN(const auto by_category, kByCategory.Open(snapshot));
  ORTET_ASSIGN_OR_RETURN(const auto by_direction, kByDirection.Open(snapshot));
  const auto print_row = [](const auto& row) { PrintLine(row.key, row.value.name); };
  const auto print_id = [&](uint64_t code) {
    const auto character = characters.Get(code);
    if (character.ok() && *character) PrintLine(code, (*character)->name);
    return character.status();
  };

  absl::PrintF("\nOne code point:\n");
  ORTET_RETURN_IF_ERROR(print_id(0x2603));

  absl::PrintF("\nA range of them:\n");
  ORTET_RETURN_IF_ERROR(characters.Where(ortet::Ge(0x3B1), ortet::Lt(0x3B4)).ForEach(print_row));

  absl::PrintF("\nNames like \"snow%%\", in any case:\n");
  ORTET_RETURN_IF_ERROR(names.Where(ortet::ILike("snow%")).ForEach([](const auto& row) {
    const auto& [name, code] = row.key;
    PrintLine(code, name);
  }));

  ORTET_ASSIGN_OR_RETURN(const uint64_t controls, names.Where(Eq("<control>")).Count());
  absl::PrintF("\n%d characters share the name <control>.\n", controls);

  ORTET_ASSIGN_OR_RETURN(const uint64_t letters, by_category.Count("Lo"));
  absl::PrintF("\n%d ids are under the one key \"Lo\" (other letters). After the first 17,000:\n",
               letters);
  ORTET_RETURN_IF_ERROR(by_category.Ids(Eq("Lo")).Offset(17'000).Limit(2).ForEach(print_id));

  const auto digits = ortet::Intersect(by_direction.Ids(Eq("R")), by_category.Ids(Eq("Nd")));
  ORTET_ASSIGN_OR_RETURN(const std::string plan, digits.Explain());
  absl::PrintF("\nThe first digits that are written from right to left, by this plan:\n%s", plan);
  return digits.Limit(3).ForEach(print_id);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: unicode_service UnicodeData.txt DATABASE\n";
    return 2;
  }
  absl::Status status = Load(argv[1], argv[2]);
  if (status.ok()) status = Answer(argv[2]);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
