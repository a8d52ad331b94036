// Runs the real `ortet` from a shell, in a directory of the test's own.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "tests/engine/fixture.h"

namespace ortet::tools {

struct Outcome {
  int status = 0;  // As bash reports it, with pipefail.
  std::string out;
  std::string err;
};

class CommandTest : public testing::Test {
 protected:
  // Runs `ortet check` on the file named "db", if there is one. Give damaged files other names.
  void TearDown() override;

  // `script` is bash, such as "ortet dump db | head -1".
  Outcome Run(const std::string& script, std::string_view input = {}) const;

  // The same with both outputs on a terminal, whose bytes become `out`.
  Outcome RunOnTerminal(const std::string& script) const;

  // Expects status 0, and returns the standard output.
  std::string Ok(const std::string& script, std::string_view input = {}) const;

  // Whether the script exits with `status`, and says `words` on standard error.
  testing::AssertionResult Fails(int status, std::string_view words, const std::string& script,
                                 std::string_view input = {}) const;

  // Loads kSample into "db".
  void LoadSample() const;

  // Files in the test's directory.
  std::filesystem::path Path(std::string_view name) const { return directory_ / name; }
  std::string Read(std::string_view name) const;
  void Write(std::string_view name, std::string_view bytes) const;

 private:
  test::TemporaryDirectory directory_;
};

using test::Contains;

// A dump with every kind of object.
inline constexpr std::string_view kSample = R"({"dump":"begin","version":1}
{"create":"table","name":"blobs"}
{"table":"blobs","key":"","value":""}
{"table":"blobs","key":"ada","value":"Lovelace"}
{"table":"blobs","key":"alan","value":"\u001b[2J\n\u009b"}
{"table":"blobs","key":"raw text","value_hex":"ff00"}
{"table":"blobs","key_hex":"ff","value":"é"}
{"create":"index","name":"by_city","key":["string"]}
{"index":"by_city","key":["Bergen"],"id":3}
{"index":"by_city","key":["Oslo"],"id":7}
{"index":"by_city","key":["Oslo"],"id":9}
{"index":"by_city","key":["Oslo"],"id":18446744073709551615}
{"create":"sequence","name":"player_ids","next":8}
{"create":"table","name":"scores","key":["int desc","int"],"value":["string","double"]}
{"table":"scores","key":[38,7],"value":["grace",-0.0]}
{"table":"scores","key":[38,933795693162799156],"value":["ada",0.5]}
{"table":"scores","key":[10,2],"value":[null,"NaN"]}
{"table":"scores","key":[-5,1],"value":["alan",1e+30]}
{"create":"index","name":"tags","id":"bytes"}
{"index":"tags","key":"red","id":"apple"}
{"index":"tags","key":"red","id_hex":"ff"}
{"dump":"end"}
)";

}  // namespace ortet::tools
