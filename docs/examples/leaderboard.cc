// A leaderboard: the top ten, one player's rank, everyone tied on a score, and paging.
#include <ortet/ortet.h>

#include <iostream>
#include <optional>
#include <string>
#include <string_view>

namespace {

using ortet::Desc;
using ortet::Key;
using ortet::Value;

constexpr ortet::Table<Key<std::string>, Value<int>> kScores("scores");
// Best first. The name makes each key unique, and orders a tie.
constexpr ortet::Table<Key<Desc<int>, std::string>> kRanking("ranking");

using Place = std::tuple<int, std::string>;

absl::Status SetScore(ortet::WriteTxn& txn, std::string_view player, int score) {
  ORTET_ASSIGN_OR_RETURN(auto scores, kScores.Open(txn));
  ORTET_ASSIGN_OR_RETURN(auto ranking, kRanking.Open(txn));
  ORTET_ASSIGN_OR_RETURN(const std::optional<int> old_score, scores.Get(player));
  if (old_score) ORTET_RETURN_IF_ERROR(ranking.Erase({*old_score, player}));
  ORTET_RETURN_IF_ERROR(ranking.Put({score, player}));
  return scores.Put(player, score);
}

// Tied players share a rank. Counting reads no rows, so the millionth player is as quick as the
// first.
absl::StatusOr<uint64_t> RankOf(const ortet::ReadTxn& snapshot, std::string_view player) {
  ORTET_ASSIGN_OR_RETURN(const auto scores, kScores.Open(snapshot));
  ORTET_ASSIGN_OR_RETURN(const auto ranking, kRanking.Open(snapshot));
  ORTET_ASSIGN_OR_RETURN(const std::optional<int> score, scores.Get(player));
  if (!score) return absl::NotFoundError("no such player");
  ORTET_ASSIGN_OR_RETURN(const uint64_t better, ranking.Where(ortet::Gt(*score)).Count());
  return better + 1;
}

absl::Status Print(std::string_view title, const auto& query) {
  std::cout << title << ':';
  for (const auto& row : query) {
    if (!row.ok()) return row.status();
    const auto& [score, player] = row->key;
    std::cout << ' ' << player << '=' << score;
  }
  std::cout << '\n';
  return absl::OkStatus();
}

// Each page has a snapshot of its own, as each request to a service would. Returns where the next
// page resumes, unless this one was empty.
absl::StatusOr<std::optional<Place>> PrintPage(const ortet::Database& db,
                                               const std::optional<Place>& after) {
  ORTET_ASSIGN_OR_RETURN(const auto snapshot, db.BeginRead());
  ORTET_ASSIGN_OR_RETURN(const auto ranking, kRanking.Open(snapshot));
  const auto rest = after ? ranking.All().After(*after) : ranking.All();
  ORTET_ASSIGN_OR_RETURN(const auto page, rest.Limit(5).ToVector());
  if (page.empty()) return std::nullopt;
  std::cout << "page:";
  for (const auto& row : page) std::cout << ' ' << std::get<std::string>(row.key);
  std::cout << '\n';
  return page.back().key;
}

absl::Status Run() {
  ORTET_ASSIGN_OR_RETURN(auto db, ortet::Database::OpenInMemory());
  const std::pair<const char*, int> results[] = {
      {"ada", 12}, {"bo", 38}, {"cy", 51},  {"dee", 38}, {"eve", -4}, {"fay", 7}, {"gus", 100},
      {"hal", 38}, {"io", 0},  {"jo", 256}, {"kit", 9},  {"lu", 40},  {"ada", 77}};
  for (const auto& result : results) {
    ORTET_RETURN_IF_ERROR(
        db.Write([&](ortet::WriteTxn& txn) { return SetScore(txn, result.first, result.second); }));
  }

  ORTET_ASSIGN_OR_RETURN(const auto snapshot, db.BeginRead());
  ORTET_ASSIGN_OR_RETURN(const auto ranking, kRanking.Open(snapshot));
  ORTET_RETURN_IF_ERROR(Print("top ten", ranking.All().Limit(10)));
  ORTET_RETURN_IF_ERROR(Print("tied on 38", ranking.Where(ortet::Eq(38))));
  ORTET_RETURN_IF_ERROR(Print("last two", ranking.All().Reverse().Limit(2)));
  ORTET_ASSIGN_OR_RETURN(const uint64_t rank, RankOf(snapshot, "hal"));
  std::cout << "rank of hal: " << rank << '\n';

  std::optional<Place> after;
  do {
    ORTET_ASSIGN_OR_RETURN(after, PrintPage(db, after));
  } while (after);
  return absl::OkStatus();
}

}  // namespace

int main() {
  const absl::Status status = Run();
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
